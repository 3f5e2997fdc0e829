// Some versions of OpenViking's plugin keep their recalls out of the transcript, and return them on request.

import { RequestFailure } from "../../../connection/failure";
import { listField, textField } from "../../../connection/fields";
import type { SessionId } from "../../../transcript/ids";
import type { ReportedRecall } from "../../../transcript/message";
import { type Http, queryString } from "../../http/request";

/** The plugin's other method, `commit`, writes, and must never be called. */
const ROUTE = "/api/rpc/openviking.controls/recall";

export async function askForRecalls(http: Http, sessionID: SessionId, directory: string): Promise<ReportedRecall[]> {
  const path = `${ROUTE}?${queryString({ "location[directory]": directory })}`;
  const reply = await http.json(path, { method: "POST", body: { input: { sessionID } } }).catch((error: unknown) => {
    // The engine returns these statuses when it has no such plugin, or no such route.
    if (error instanceof RequestFailure && (error.status === 400 || error.status === 404)) return undefined;
    throw error;
  });
  return listField(reply?.body, "output", "turns").flatMap((turn) => {
    const [messageId, text] = [textField(turn, "messageID"), textField(turn, "text")];
    const sources = listField(turn, "sources").filter((source) => typeof source === "string");
    return messageId && text ? { messageId, text, sources } : [];
  });
}

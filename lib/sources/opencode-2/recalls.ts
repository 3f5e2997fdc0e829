// Some revisions of OpenViking's plugin keep what they recalled out of the transcript, and tell it when asked.

import { RequestFailure } from "../../connection/failure";
import { listField, textField } from "../../connection/fields";
import type { SessionId } from "../../transcript/ids";
import type { ReportedRecall } from "../../transcript/records";
import { type Http, query } from "../http";

/** The plugin's other method, `commit`, writes, and must never be called. */
const ROUTE = "/api/rpc/openviking.controls/recall";

export async function askForRecalls(http: Http, sessionID: SessionId, directory: string): Promise<ReportedRecall[]> {
  const path = `${ROUTE}?${query({ "location[directory]": directory })}`;
  const reply = await http.json(path, { method: "POST", body: { input: { sessionID } } }).catch((error: unknown) => {
    // The engine's answers when it has no such plugin, or no such route.
    if (error instanceof RequestFailure && (error.status === 400 || error.status === 404)) return undefined;
    throw error;
  });
  return listField(reply?.body, "output", "turns").flatMap((turn) => {
    const [messageId, text] = [textField(turn, "messageID"), textField(turn, "text")];
    const sources = listField(turn, "sources").filter((source) => typeof source === "string");
    return messageId && text ? { messageId, text, sources } : [];
  });
}

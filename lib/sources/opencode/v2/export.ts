// Exports a session in the form that `opencode session export` writes and `opencode session import` reads.

import { field } from "../../../connection/fields";
import type { StoredMessage } from "../../../transcript/message";
import type { Raw } from "../../../transcript/raw";
import type { Session } from "../../../transcript/session";
import type { RawWriter } from "../../source";
import { converted } from "./convert";
import { joinMessage } from "./records";
import { FORMAT } from "./shapes";

/**
 * The engine refuses a session without these fields. The stream does not provide all of them, and another format
 * provides none.
 */
function required({ id, about, directory, parentId, activeAt, counts }: Session): object {
  return {
    id,
    parentID: parentId,
    projectID: "global",
    title: about?.title,
    location: { directory },
    cost: counts.cost / 1e6,
    tokens: { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } },
    time: { created: about?.created ?? activeAt, updated: about?.updated ?? activeAt },
  };
}

const withoutOurField = (data: Raw): Raw => Object.assign({}, data, { partial: undefined });

/** The engine skips an answer without a completion time, which would lose the text that only we have. */
function whole({ message: { about, created }, info, parts }: StoredMessage & { info: Raw }): object {
  const time = Object.assign(about?.role === "assistant" ? { completed: created } : {}, field(info, "time"));
  const current = parts.flatMap(({ data, removed }) => (removed ? [] : withoutOurField(data)));
  return joinMessage({ ...info, time }, current);
}

/** Messages and parts that the engine removed are omitted, or the model would see them again. */
export function exportWriter(): RawWriter {
  let written = 0;
  const item = (message: object | undefined): string =>
    message ? `${written++ > 0 ? "," : ""}\n${JSON.stringify(message)}` : "";
  return {
    open(session) {
      const info = { ...required(session), ...(session.format === FORMAT && session.info) };
      return `{"info":${JSON.stringify(info)},"messages":[`;
    },
    message: ({ info, ...stored }) => (info && !stored.message.removedAt ? item(whole({ ...stored, info })) : ""),
    foreign: (full) => (full.message.removedAt ? "" : item(converted(full))),
    close: "\n]}\n",
  };
}

// A session as `opencode export` writes it, for `opencode import`.

import type { Writer } from "../../format/export-blocks";
import { type Message, type Part, titleOf } from "../../transcript/records";
import { updatedAt } from "./shapes";

const NO_TOKENS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };

/** The engine refuses a message without these, and older exports lack some. */
function required({ info }: Message, directory: string): object {
  if (info?.role === "user") return { agent: "build", model: { providerID: "unknown", modelID: "unknown" } };
  const model = { providerID: "unknown", modelID: "unknown" };
  return {
    ...model,
    agent: "build",
    mode: "build",
    path: { cwd: directory, root: directory },
    cost: 0,
    tokens: NO_TOKENS,
  };
}

function partOf({ data, untyped }: Part, { id, sessionId, created }: Message): object {
  const whole = data.type === "unreadable" && typeof data.raw === "object" ? data.raw : data;
  return { sessionID: sessionId, messageID: id, ...whole, ...(untyped && { time: { start: created } }) };
}

/** What the engine removed is left out, or the model would see it again. */
export function jsonWriter(): Writer {
  let written = 0;
  return {
    open(session) {
      const { id, info, directory, activeAt } = session;
      const time = { created: activeAt, ...info?.time, updated: info ? updatedAt(info) : activeAt };
      const whole = {
        id,
        slug: id,
        projectID: "global",
        version: "unknown",
        ...info,
        title: titleOf(session),
        directory,
        time,
      };
      return `{"info":${JSON.stringify(whole)},"messages":[`;
    },
    message({ message, parts }, session) {
      if (!message.info || message.removedAt) return "";
      const info = { ...required(message, session.directory), ...message.info };
      const kept = parts.filter((part) => !part.removed).map((part) => partOf(part, message));
      return `${written++ > 0 ? "," : ""}\n${JSON.stringify({ info, parts: kept })}`;
    },
    close: "\n]}\n",
  };
}

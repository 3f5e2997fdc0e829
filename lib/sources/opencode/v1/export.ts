// Exports a session in the form that `opencode export` writes and `opencode import` reads.

import { field } from "../../../connection/fields";
import type { Role } from "../../../transcript/facts";
import type { Message } from "../../../transcript/message";
import type { Part } from "../../../transcript/raw";
import { titleOf } from "../../../transcript/session";
import type { RawWriter } from "../../source";

const NO_TOKENS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };

/** The engine refuses a message without these fields, and older exports lack some. */
function required(role: Role | undefined, directory: string): object {
  if (role === "user") return { agent: "build", model: { providerID: "unknown", modelID: "unknown" } };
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
  const kept = field(data, "type") === "unreadable" ? field(data, "raw") : undefined;
  const whole = typeof kept === "object" ? kept : data;
  return { sessionID: sessionId, messageID: id, ...whole, ...(untyped && { time: { start: created } }) };
}

/** Messages and parts that the engine removed are omitted, or the model would see them again. */
export function exportWriter(): RawWriter {
  let written = 0;
  return {
    open(session) {
      const { id, info, about, directory, activeAt } = session;
      const time = Object.assign({ created: activeAt }, field(info, "time"), { updated: about?.updated ?? activeAt });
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
    message({ message, info: given, parts }, session) {
      if (!given || message.removedAt) return "";
      const info = { ...required(message.about?.role, session.directory), ...given };
      const kept = parts.filter((part) => !part.removed).map((part) => partOf(part, message));
      return `${written++ > 0 ? "," : ""}\n${JSON.stringify({ info, parts: kept })}`;
    },
    close: "\n]}\n",
  };
}

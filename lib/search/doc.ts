// A message as search holds it: a head that keys test, and a text that words are looked for in.

import { callsIn } from "../transcript/blocks";
import type { Role } from "../transcript/facts";
import { fullPath } from "../transcript/files";
import type { Position } from "../transcript/ids";
import type { FullMessage, Incident, Session } from "../transcript/records";
import { type Work, workIn } from "../usage/work";
import { textOfMessage } from "./searchable";

export interface Head extends Position, Work {
  created: number;
  role: Role | undefined;
  model: string;
  tools: string;
  failedTools: string[];
  failed: boolean;
  /** The full paths of the files that it read or changed, or tried to. */
  files: string[];
  /** How much of the text, from its start, the speaker said, and how much the page shows. */
  said: number;
  shown: number;
}

export interface Doc {
  head: Head;
  text: string;
}

export function toDoc(full: FullMessage, session: Session, incidents: readonly Incident[] = []): Doc {
  const { id, order, created, about, failure } = full.message;
  const calls = callsIn(full.blocks);
  const work = workIn(full, session);
  const named = calls.flatMap(({ files }) => files.map((file) => fullPath(file, session.directory)));
  const { said, other, unshown } = textOfMessage(full, incidents);
  const hasFailed = failure !== undefined || calls.some(({ hiddenFailure: mishap }) => mishap);
  const head = {
    id,
    order,
    created,
    role: about?.role,
    model: about?.model ?? "",
    tools: calls.map(({ name }) => name).join(" "),
    failedTools: calls.flatMap(({ name, outcome }) => (outcome === "failed" ? name : [])),
    failed: hasFailed || incidents.some(({ kind }) => kind === "error" || kind === "retry"),
    files: [...new Set([...work.changed, ...named])],
    said: said.length,
    shown: said.length + other.length,
    ...work,
  };
  return { head, text: said + other + unshown };
}

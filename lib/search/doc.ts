// A message in the form that search uses: fields (`head`) for filter keys to test, and a text to find words in.

import { callsIn, type ToolCall } from "../transcript/blocks";
import type { Role } from "../transcript/facts";
import { fullPath } from "../transcript/files";
import type { Position } from "../transcript/ids";
import type { Incident } from "../transcript/incident";
import type { FullMessage } from "../transcript/message";
import type { Session } from "../transcript/session";
import { commonToolName } from "../usage/tool-names";
import { type MessageWork, workIn } from "../usage/work";
import { textOfMessage } from "./searchable";

export interface DocFields extends Position, MessageWork {
  created: number;
  role: Role | undefined;
  model: string;
  tools: string;
  failedTools: string[];
  failed: boolean;
  /** The full paths of the files that the message read or changed, or tried to. */
  files: string[];
  /** The length of the leading text that the author wrote. `shown` is the length that the page displays. */
  said: number;
  shown: number;
}

export interface SearchDoc {
  head: DocFields;
  text: string;
}

const namesOf = ({ name }: ToolCall): string[] => [...new Set([name, commonToolName(name)])];

export function toSearchDoc(full: FullMessage, session: Session, incidents: readonly Incident[] = []): SearchDoc {
  const { id, order, created, about, failure } = full.message;
  const calls = callsIn(full.blocks);
  const work = workIn(full, session);
  const named = calls.flatMap(({ files }) => files.map((file) => fullPath(file, session.directory)));
  const { said, other, unshown } = textOfMessage(full, incidents);
  const hasFailed = failure !== undefined || calls.some(({ hiddenFailure }) => hiddenFailure);
  const head = {
    id,
    order,
    created,
    role: about?.role,
    model: about?.model ?? "",
    tools: calls.flatMap(namesOf).join(" "),
    failedTools: calls.filter(({ outcome }) => outcome === "failed").flatMap(namesOf),
    failed: hasFailed || incidents.some(({ kind }) => kind === "error" || kind === "retry"),
    files: [...new Set([...work.changed, ...named])],
    said: said.length,
    shown: said.length + other.length,
    ...work,
  };
  return { head, text: said + other + unshown };
}

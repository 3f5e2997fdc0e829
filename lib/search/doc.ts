// A message in the form that search uses: fields (`head`) for filter keys to test, and a text to find words in.

import { callsIn, type ToolCall } from "../transcript/blocks";
import { commitsIn } from "../transcript/commits";
import type { Role } from "../transcript/facts";
import { fullPath } from "../transcript/files";
import { isOriginalRecorded } from "../transcript/forks";
import type { Position } from "../transcript/ids";
import type { Incident } from "../transcript/incident";
import { beginsTurn, type FullMessage } from "../transcript/message";
import type { Session } from "../transcript/session";
import { filesNamedIn } from "../transcript/shell-commands";
import { commonToolName } from "../usage/tool-names";
import { type MessageWork, workIn } from "../usage/work";
import { textOfMessage } from "./searchable";

export interface DocFields extends Position, MessageWork {
  created: number;
  role: Role | undefined;
  format: string;
  beginsTurn: boolean;
  /** The message is a copy, and its original is in another recorded session. */
  isOriginalRecorded: boolean;
  /** The hashes of the commits that the message made. */
  commits: string[];
  model: string;
  tools: string;
  failedTools: string[];
  failed: boolean;
  /** The full paths of the files that the message read or changed, or tried to. */
  files: string[];
  /** The full paths of the files that its commands may have changed. */
  named: string[];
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
  const { id, order, created, about, failure, format } = full.message;
  const calls = callsIn(full.blocks);
  const work = workIn(full, session);
  const touched = calls.flatMap(({ files }) => files.map((file) => fullPath(file, session.directory)));
  const { said, other, unshown } = textOfMessage(full, incidents);
  const hasFailed = failure !== undefined || calls.some(({ hiddenFailure }) => hiddenFailure);
  const head = {
    id,
    order,
    created,
    role: about?.role,
    format,
    beginsTurn: beginsTurn(full.message),
    isOriginalRecorded: work.isCopy && isOriginalRecorded(full.message, session),
    commits: commitsIn(full.blocks).map(({ hash }) => hash),
    model: about?.model ?? "",
    tools: calls.flatMap(namesOf).join(" "),
    failedTools: calls.filter(({ outcome }) => outcome === "failed").flatMap(namesOf),
    failed: hasFailed || incidents.some(({ kind }) => kind === "error" || kind === "retry"),
    files: [...new Set([...work.changed, ...touched])],
    named: filesNamedIn(full.blocks, session.directory),
    said: said.length,
    shown: said.length + other.length,
    ...work,
  };
  return { head, text: said + other + unshown };
}

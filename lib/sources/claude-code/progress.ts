// Early releases of version 2.1 repeat a subagent's answers in `progress` lines of its parent's file. If the subagent's
// own file is missing, nothing else says what they cost.

import { field, textField } from "../../connection/fields";
import { isId, toSessionId } from "../../transcript/ids";
import { type Line, type Patcher, pickFields, timeOf } from "../jsonl/reader";
import { titleFromText } from "../jsonl/session";

/** Stores the usage under the answer's own id, so that it counts once if the subagent's file is read too. */
export function readProgress(line: Line, patcher: Patcher): void {
  const [inner, prompt] = [field(line, "data", "message"), textField(line, "data", "prompt")];
  const id = field(inner, "message", "id");
  const sessionId = toSessionId(textField(line, "data", "agentId") ?? textField(line, "parentToolUseID"));
  const parentId = toSessionId(textField(line, "sessionId"));
  const created = timeOf(field(inner, "timestamp")) ?? timeOf(line.timestamp);
  if (!sessionId || !parentId || !isId(id) || created === undefined || !field(inner, "message", "usage")) return;
  const folder = textField(line, "cwd");
  const opening = prompt ? titleFromText(prompt, created) : undefined;
  patcher.describe({ id: sessionId, parentId, folders: folder ? [folder] : undefined, opening });
  patcher.open({ sessionId, id }, created, { role: "assistant", created });
  patcher.amend({ sessionId, id }, { progress: pickFields(field(inner, "message"), ["model", "usage"]) });
}

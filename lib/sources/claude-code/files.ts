// Exports a session as a transcript that Claude Code can resume. Bookkeeping lines are not stored, so the parent links
// are rebuilt.

import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import type { StoredMessage } from "../../transcript/message";
import type { Session } from "../../transcript/session";
import { readRecords } from "../jsonl/parser";
import { isLine, jsonLines, type Line } from "../jsonl/reader";
import { JsonlSessionSchema } from "../jsonl/session";
import type { RawWriter, SessionFiles } from "../source";
import { interpreter } from "./interpreter";
import { jsonlReader } from "./reader";
import { FORMAT, InfoSchema } from "./shapes";

/** Blocks that came from one line are written back as one line. */
function linesOf({ info: raw, parts }: StoredMessage): Line[] {
  const info = v.parse(InfoSchema, raw);
  const { line: head, role, usage, stop_reason = null, error, interruption, aborted, costUSD } = info;
  const isAnswer = role === "assistant";
  const messageLine = (content: unknown[], own?: Line): Line => ({
    ...Object(head),
    ...own,
    type: isAnswer ? "assistant" : "user",
    costUSD,
    entrypoint: info.fromScript ? "sdk-cli" : undefined,
    isAbortedMidStream: aborted && !interruption ? true : undefined,
    message: isAnswer
      ? { ...Object(field(head, "message")), type: "message", role, content, stop_reason, usage }
      : { role: "user", content },
  });
  const contents = new Map<unknown, unknown[]>();
  const lines = parts.flatMap(({ data }): Line[] => {
    const { uuid, timestamp, block, line, outcome, agentId }: Line = { ...data };
    if (isLine(line)) return [line];
    const content = contents.get(uuid) ?? [];
    contents.set(uuid, content);
    const own = content.push(block) === 1 ? [messageLine(content, { uuid, timestamp })] : [];
    if (!isLine(outcome)) return own;
    const { block: result, toolUseResult, ...rest } = outcome;
    const message = { role: "user", content: [result] };
    return [...own, { type: "user", ...rest, message, toolUseResult: { agentId, ...Object(toolUseResult) } }];
  });
  const failure = error === undefined ? [] : [messageLine([{ type: "text", text: error }])];
  return [...lines, ...failure, ...(isLine(interruption) ? [interruption] : [])];
}

function titlesOf({ id: sessionId, info }: Session): Line[] {
  const { name, suggestion, forkedAt, fileCreated = forkedAt, restamped } = v.parse(JsonlSessionSchema, info);
  // The first timestamp in a fork's file records when it was forked.
  const made = fileCreated &&
    !restamped && { type: "queue-operation", operation: "dequeue", timestamp: new Date(fileCreated), sessionId };
  return [
    ...(name ? [{ type: "custom-title", customTitle: name.text, sessionId }] : []),
    ...(suggestion ? [{ type: "ai-title", aiTitle: suggestion.text, sessionId }] : []),
    ...(made ? [made] : []),
  ];
}

function writer(): RawWriter {
  let parentUuid: string | null = null;
  /** The parent line of each message, by the message's time. */
  const parents = new Map<number, string | null>();
  return {
    open: (session) => jsonLines(titlesOf(session)),
    message(stored, { id, parentId, directory, about }) {
      const { created } = stored.message;
      const rewind = about?.rewinds?.find(({ to }) => to === created);
      if (rewind && parents.has(rewind.from)) parentUuid = parents.get(rewind.from) ?? null;
      if (!parents.has(created)) parents.set(created, parentUuid);
      const place = { sessionId: parentId ?? id, isSidechain: !!parentId, agentId: parentId && id, cwd: directory };
      return jsonLines(
        linesOf(stored).map((line) => {
          const link =
            line.subtype === "compact_boundary" ? { parentUuid: null, logicalParentUuid: parentUuid } : { parentUuid };
          parentUuid = textField(line, "uuid") ?? parentUuid;
          return { ...link, ...place, ...line };
        }),
      );
    },
    close: "",
  };
}

export const files: SessionFiles = {
  read: (file) => readRecords({ format: FORMAT, interpreter }, jsonlReader, file),
  writer,
};

// Exports a session as one file that Codex can resume. It uses the legacy form, which needs no built-in prompts and no
// second file.

import * as v from "valibot";
import { field, textField } from "../../connection/fields";
import { speakerTextsIn } from "../../transcript/blocks";
import type { StoredMessage } from "../../transcript/message";
import { isReverted, type Session } from "../../transcript/session";
import { readRecords } from "../jsonl/parser";
import { isLine, jsonLines, type Line, timeOf } from "../jsonl/reader";
import { JsonlSessionSchema } from "../jsonl/session";
import type { RawWriter, SessionFiles } from "../source";
import { interpreter } from "./interpreter";
import { readBlocks } from "./parts";
import { jsonlReader } from "./reader";
import { FORMAT, type Info, InfoSchema, type PartData, PartSchema } from "./shapes";

const lineAt = (time: number, type: string, payload: object): Line => ({
  timestamp: new Date(time).toISOString(),
  type,
  payload,
});

/**
 * `thread_name` and `forked_at` are our own fields. Codex keeps the name in another file, and does not record the fork
 * time.
 */
function headerOf({ id, info, directory, copy }: Session): Line {
  const { began = 0, header, name, suggestion, parentId, forkOf, forkedAt } = v.parse(JsonlSessionSchema, info);
  const ownFrom = forkOf && !parentId && copy?.through ? Math.floor(copy.through.order) + 1 : forkedAt;
  return lineAt(began, "session_meta", {
    originator: "codex_cli_rs",
    cli_version: "0.0.0",
    ...header,
    id,
    timestamp: new Date(began),
    cwd: directory,
    parent_thread_id: parentId,
    agent_path: suggestion && `/root/${suggestion.text}`,
    forked_from_id: forkOf,
    forked_at: ownFrom && new Date(ownFrom),
    thread_name: name?.text,
  });
}

/** Rebuilds the response item that repeats a text for the model, which we do not store. */
function forModel({ role, created }: Info, parts: PartData[], time = created): Line[] {
  const texts = speakerTextsIn(
    readBlocks(
      null,
      parts.map((data) => ({ id: "", data })),
    ),
  );
  const content = texts.map((text) => ({ type: role === "user" ? "input_text" : "output_text", text }));
  return texts.length > 0 ? [lineAt(time, "response_item", { type: "message", role, content })] : [];
}

function linesOfPart(info: Info, data: PartData): Line[] {
  const lines = [data.said, data.call, data.item, data.output].filter(isLine);
  const isSummary = info.summary && field(data.said, "type") === "response_item";
  if (isSummary) return lines.map((line) => ({ ...line, metadata: { compaction_output: true } }));
  const isEvent = field(data.said, "type") === "event_msg";
  return isEvent ? [...lines, ...forModel(info, [data], timeOf(field(data.said, "timestamp")))] : lines;
}

function linesOf({ message: { id }, info: raw, parts: stored }: StoredMessage, { directory }: Session): Line[] {
  const info = v.parse(InfoSchema, raw);
  const parts = stored.map(({ data }) => v.parse(PartSchema, data));
  const content = parts.flatMap((data) => data.content ?? []);
  const item = { type: "UserMessage", id, content };
  const prompt = isLine(info.line)
    ? [
        { ...info.line, payload: { turn_id: info.turnId, ...Object(info.line.payload), type: "item_completed", item } },
        ...forModel(info, parts),
      ]
    : [];
  const usage = isLine(info.usage) ? [{ ...info.usage, type: "token_usage_record" }] : [];
  const model = textField(info, "model");
  const lines: Line[] = [...prompt, ...parts.flatMap((data) => linesOfPart(info, data)), ...usage];
  return [
    ...(model ? [lineAt(info.created, "turn_context", { cwd: directory, model })] : []),
    ...lines.sort((a, b) => (timeOf(a.timestamp) ?? 0) - (timeOf(b.timestamp) ?? 0)),
    ...[info.ending].filter(isLine),
  ];
}

function writer(): RawWriter {
  /** The number of consecutive undone prompts written so far. */
  let undone = 0;
  return {
    open: (session) => jsonLines([headerOf(session)]),
    message(stored, session) {
      const { message } = stored;
      const isUndone = isReverted(message, session);
      const rollback = lineAt(message.created, "event_msg", { type: "thread_rolled_back", num_turns: undone });
      const before = undone > 0 && !isUndone ? [rollback] : [];
      undone = isUndone ? undone + Number(message.about?.role === "user") : 0;
      return jsonLines([...before, ...linesOf(stored, session)]);
    },
    close: "",
  };
}

export const files: SessionFiles = {
  read: (file) => readRecords({ format: FORMAT, interpreter }, jsonlReader, file),
  writer,
};

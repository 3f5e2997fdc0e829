// A message as a reader's export shows it, in terms that Markdown and HTML can both write.

import { textField } from "../connection/fields";
import { readError } from "../sources/opencode-1/shapes";
import { toolDiff, toolInput, toolTitle } from "../sources/opencode-1/tool-call";
import { abandoned, isFinished, PICTURE, toolFailure, toolOutput } from "../transcript/parts";
import { isReverted, type Mark, type Message, type Part, type Session } from "../transcript/records";
import { SILENT_PARTS } from "./parts-shown";
import { withoutAnsi } from "./terminal";

export type Block =
  | { kind: "prompt" | "markdown" | "note"; text: string }
  | { kind: "code"; text: string; language: string }
  | { kind: "picture"; name: string; url: string }
  | { kind: "details"; label: string; detail: string; blocks: Block[] };

/** One message of a session, already masked if that was asked for. */
export interface Exported {
  message: Message;
  parts: Part[];
  marks: Mark[];
}

/** Writes one session in pieces, so that none has to be held whole. */
export interface Writer {
  open(session: Session): string;
  message(exported: Exported, session: Session): string;
  close: string;
}

const note = (text: string): Block => ({ kind: "note", text });
const code = (text: string | undefined, language: string): Block[] => (text ? [{ kind: "code", text, language }] : []);
const details = (label: string, blocks: Block[], detail = ""): Block[] => [{ kind: "details", label, detail, blocks }];

function ofPart({ data }: Part, role: string | undefined): Block[] {
  const text = data.text ?? "";
  switch (data.type) {
    case "text":
      if (data.synthetic) return text ? details("Added by the engine", code(text, "")) : [];
      return text ? [{ kind: role === "user" ? "prompt" : "markdown", text }] : [];
    case "reasoning":
      return text ? details("Reasoning", [{ kind: "markdown", text }]) : [];
    case "tool": {
      const exit = toolFailure(data)?.match(/^exit -?\d+$/)?.[0];
      const outcome = toolFailure(data) ? ` (${exit ?? "failed"})` : isFinished(data) ? "" : " (not finished)";
      const inside = [
        ...code(toolDiff(data), "diff"),
        ...code(toolInput(data), "json"),
        ...code(withoutAnsi(toolOutput(data)), ""),
      ];
      return details(`${data.tool ?? "tool"}${outcome}`, inside, toolTitle(data));
    }
    case "file": {
      const [name, url] = [textField(data, "filename") ?? "attachment", textField(data, "url") ?? ""];
      return [PICTURE.test(url) ? { kind: "picture", name, url } : note(`Attached: ${name}`)];
    }
    case "compaction":
      return [note("The history was compacted here.")];
    case "retry":
      return [note(`Retried: ${readError(data.error).message}`)];
    default:
      return SILENT_PARTS.has(data.type)
        ? []
        : details(`Part of type “${data.type}”`, code(JSON.stringify(data.raw ?? data, null, 2), "json"));
  }
}

function ofMark({ kind, text, count, answer }: Mark): Block[] {
  if (kind === "retry") return [note(`Retried${count > 1 ? ` ${count} times` : ""}: ${text}`)];
  if (kind === "permission") return [note(`Permission: ${text} (${answer ?? "not answered"})`)];
  return kind === "error" ? [note(`Error: ${text}`)] : [];
}

export function blocksOf({ message: { info }, parts, marks }: Exported): Block[] {
  const dropped = abandoned(parts);
  const error = info?.error ? readError(info.error) : undefined;
  const content = parts.flatMap((part) => {
    const blocks = ofPart(part, info?.role);
    if (part.gapped) blocks.push(note("Some of this text may be missing."));
    const setAside = blocks.length > 0 && (part.removed || dropped.has(part.data.id));
    return setAside ? details(part.removed ? "Removed in the engine" : "Abandoned attempt", blocks) : blocks;
  });
  const ending = error ? [note(error.aborted ? "The answer was stopped." : `Error: ${error.message}`)] : [];
  return [...content, ...marks.filter((mark) => mark.text !== error?.message).flatMap(ofMark), ...ending];
}

const utc = (time: number): string => new Date(time).toISOString().replace(/T(.{8}).*/, " $1 UTC");

export function messageFacts(message: Message, session: Session): string {
  const fate = isReverted(message, session)
    ? "reverted"
    : message.removedAt
      ? "removed in the engine"
      : message.interrupted && "interrupted";
  return [utc(message.created), message.info?.modelID, fate].filter(Boolean).join(" · ");
}

export const sessionFacts = ({ id, info, directory, parentId, activeAt }: Session): string =>
  [parentId && `Subagent of ${parentId}`, directory, utc(info?.time.created ?? activeAt), id]
    .filter(Boolean)
    .join(" · ");

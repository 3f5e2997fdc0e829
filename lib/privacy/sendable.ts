// Which of a message's content may go to memory, before masking.

import type { Content } from "../destinations/outgoing";
import type { PartData } from "../sources/opencode-1/shapes";
import { canonical, digest } from "../transcript/digest";
import { abandoned, toolFailure, toolOutput } from "../transcript/parts";
import type { Part } from "../transcript/records";

export interface Sendable {
  partId: string;
  content: Content;
  digest: string;
  bytes: number;
}

/** Removes `<tag>…</tag>` spans, nested ones too. An unclosed span runs to the end, unless `keepUnclosed`. */
function withoutSpans(text: string, tags: RegExp, keepUnclosed: boolean): string {
  let kept = "";
  let from = 0;
  let depth = 0;
  for (const tag of text.matchAll(tags)) {
    if (!tag[1]) {
      if (depth++ > 0) continue;
      kept += text.slice(from, tag.index);
      from = tag.index;
    } else if (depth > 0 && --depth === 0) from = tag.index + tag[0].length;
  }
  return depth > 0 && !keepUnclosed ? kept : kept + text.slice(from);
}

export const withoutPrivate = (text: string): string => withoutSpans(text, /<(\/?)private>/gi, false);

const RECALLED = /<(\/?)(?:openviking-context|relevant-memories)(?: [^<>]{0,200})?>/g;

function contentOf(data: PartData, role: string): Content | undefined {
  if (data.type === "text") {
    const whole = data.text ?? "";
    const text = withoutPrivate(role === "user" ? withoutSpans(whole, RECALLED, true) : whole);
    return text.trim() ? { type: "text", text: text === whole ? text : text.trim() } : undefined;
  }
  if (data.type !== "tool" || role !== "assistant" || !data.state) return undefined;
  const { input = {}, status, time } = data.state;
  return {
    type: "tool",
    callId: data.callID ?? data.id,
    name: data.tool ?? "tool",
    input,
    output: toolOutput(data),
    status: toolFailure(data) ? "error" : status,
    durationMs: time?.start != null && time.end != null ? time.end - time.start : undefined,
  };
}

/** Text that differs exactly when the content does. */
export function fingerprint(content: Content): string {
  if (content.type === "text") return content.text;
  return `${content.name}\n${content.status}\n${canonical(content.input)}\n${content.output}`;
}

export function sendableParts(parts: readonly Part[], role: string): Sendable[] {
  const dropped = abandoned(parts);
  return parts.flatMap(({ data, removed, untyped }) => {
    if (removed || untyped || data.synthetic || data.ignored || dropped.has(data.id)) return [];
    const content = contentOf(data, role);
    if (!content) return [];
    const print = fingerprint(content);
    return { partId: data.id, content, digest: digest(`${data.id}\n${print}`), bytes: print.length };
  });
}

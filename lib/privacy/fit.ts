// Masks a message's content, and truncates it to the memory server's limits. The stored message stays complete.

import type { ServerLimits } from "../destinations/destination";
import type { Content } from "../destinations/outgoing";
import { truncationNotice } from "../transcript/placeholders";
import type { Masker } from "./mask";

/** A secret that the first cut splits may not be recognised, so this much more is removed after masking. */
const MARGIN = 5000;

const lengthsIn = (content: Content): number[] =>
  content.type === "text"
    ? [content.text.length]
    : [JSON.stringify(content.input ?? null).length, content.output.length];

/** The length to which each of a message's texts is truncated, so that together they fit. */
export function maxTextLength(contents: Content[], limits: ServerLimits): number {
  const lengths = contents.flatMap(lengthsIn);
  const totalAt = (limit: number): number => lengths.reduce((sum, length) => sum + Math.min(length, limit), 0);
  let limit = limits.text;
  while (limit > 4 * MARGIN && totalAt(limit) > limits.message) limit = Math.floor(0.8 * limit);
  return limit;
}

function isTooComplex(input: unknown, { depth, nodes }: ServerLimits): boolean {
  let seen = 0;
  const visit = (value: unknown, level: number): boolean =>
    ++seen > nodes ||
    level > depth ||
    (typeof value === "object" && value !== null && Object.values(value).some((item) => visit(item, level + 1)));
  return visit(input, 0);
}

/** `cut` is the number of characters that did not fit. */
export function maskAndCut(
  content: Content,
  masker: Masker,
  maxLength: number,
  limits: ServerLimits,
): { content: Content; cut: number } {
  let cut = 0;
  function text(whole: string): string {
    const read = masker.needsWhole ? whole : whole.slice(0, maxLength);
    const masked = masker.text(read);
    if (read.length === whole.length && masked.length <= maxLength) return masked;
    const kept = masked.slice(0, Math.max(0, Math.min(masked.length, maxLength) - MARGIN)).replace(/<[a-z]{0,6}$/, "");
    const left = whole.length - read.length + masked.length - kept.length;
    cut += left;
    return kept.toWellFormed() + truncationNotice(left);
  }
  function input(whole: unknown): unknown {
    const masked = masker.value(whole);
    const json = JSON.stringify(masked ?? null);
    return json.length > maxLength || isTooComplex(masked, limits) ? text(json) : masked;
  }
  const fitted: Content =
    content.type === "text"
      ? { type: "text", text: text(content.text) }
      : { ...content, name: content.name.toWellFormed(), input: input(content.input), output: text(content.output) };
  return { content: fitted, cut };
}

// Masks a message's content, and cuts it to what the memory server takes. The whole stays in this browser.

import type { Limits } from "../destinations/destination";
import type { Content } from "../destinations/outgoing";
import { truncationNotice } from "../transcript/markers";
import type { Masker } from "./mask";

/** A secret that the first cut goes through may not be recognised, so this much more goes after masking. */
const MARGIN = 5000;

const lengthsIn = (content: Content): number[] =>
  content.type === "text"
    ? [content.text.length]
    : [JSON.stringify(content.input ?? null).length, content.output.length];

/** The length to which each text of a message is cut, so that together they fit. */
export function longestText(contents: Content[], limits: Limits): number {
  const lengths = contents.flatMap(lengthsIn);
  const totalAt = (limit: number): number => lengths.reduce((sum, length) => sum + Math.min(length, limit), 0);
  let limit = limits.text;
  while (limit > 4 * MARGIN && totalAt(limit) > limits.message) limit = Math.floor(0.8 * limit);
  return limit;
}

function isTooComplex(input: unknown, { depth, nodes }: Limits): boolean {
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
  longest: number,
  limits: Limits,
): { content: Content; cut: number } {
  let cut = 0;
  function text(whole: string): string {
    const read = masker.needsWhole ? whole : whole.slice(0, longest);
    const masked = masker.text(read);
    if (read.length === whole.length && masked.length <= longest) return masked;
    const kept = masked.slice(0, Math.max(0, Math.min(masked.length, longest) - MARGIN)).replace(/<[a-z]{0,6}$/, "");
    const left = whole.length - read.length + masked.length - kept.length;
    cut += left;
    return kept.toWellFormed() + truncationNotice(left);
  }
  function input(whole: unknown): unknown {
    const masked = masker.value(whole);
    const json = JSON.stringify(masked ?? null);
    return json.length > longest || isTooComplex(masked, limits) ? text(json) : masked;
  }
  const fitted: Content =
    content.type === "text"
      ? { type: "text", text: text(content.text) }
      : { ...content, name: content.name.toWellFormed(), input: input(content.input), output: text(content.output) };
  return { content: fitted, cut };
}

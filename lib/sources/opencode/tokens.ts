import { numberField } from "../../connection/fields";
import type { Tokens } from "../../transcript/facts";

/** Both versions of OpenCode report tokens in this shape. */
export const tokensOf = (tokens: unknown): Tokens => ({
  input: numberField(tokens, "input") ?? 0,
  output: numberField(tokens, "output") ?? 0,
  reasoning: numberField(tokens, "reasoning") ?? 0,
  cacheRead: numberField(tokens, "cache", "read") ?? 0,
  cacheWrite: numberField(tokens, "cache", "write") ?? 0,
});

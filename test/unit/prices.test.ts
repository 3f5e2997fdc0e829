import { readFileSync } from "node:fs";
import { calcPrice, findProvider } from "@pydantic/genai-prices";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCost } from "../../lib/usage/format-cost.ts";
import { toUsage } from "../../lib/usage/ledger.ts";
import { createEstimator, PRICE_LIST } from "../../lib/usage/prices.ts";
import { commonToolName } from "../../lib/usage/tool-names.ts";
import { MAKERS } from "../../scripts/prices/genai-prices.ts";

const NOW = Date.parse("2026-12-20T12:00Z");
const NONE = { input: 0, output: 0, reasoning: 0, cacheRead: 0, cacheWrite: 0 };
const listPrice = createEstimator([]);
const ofInput = (model, estimate = listPrice) => estimate(model, { tokens: { ...NONE, input: 100_000 } }, NOW);

test("the table was built from the installed package", () => {
  const { version } = JSON.parse(readFileSync("node_modules/@pydantic/genai-prices/package.json", "utf8"));
  expect(PRICE_LIST.version).toBe(version);
});

test("an estimate equals the package's own, for any model of a maker, any day and any length", () => {
  const isForText = ({ prices }) =>
    [prices].flat().every((one) => (one.prices ?? one).output_mtok && !(one.prices ?? one).requests_kcount);
  const models = MAKERS.flatMap((providerId) =>
    findProvider({ providerId })
      .models.filter(isForText)
      // Google also resells Claude.
      .filter(({ id }) => providerId === "anthropic" || !id.startsWith("claude"))
      .map((model) => ({ providerId, model })),
  );
  const count = fc.oneof(fc.nat(300_000), fc.constantFrom(0, 100_000, 200_000, 272_000));
  const time = fc.integer({ min: Date.parse("2025-01-01"), max: Date.parse("2027-06-01") });
  const property = fc.property(
    fc.constantFrom(...models),
    fc.tuple(count, count, count, count, count),
    time,
    (listed, counts, at) => {
      const { providerId, model } = listed;
      const [input, output, cacheRead, shortWrite, longWrite] = counts;
      const oneHourCacheWrite = JSON.stringify(model.prices).includes("cache_write_1h") ? longWrite : 0;
      const cacheWrite = shortWrite + oneHourCacheWrite;
      const usage = {
        input_tokens: input + cacheRead + cacheWrite,
        output_tokens: output,
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
        cache_write_1h_tokens: oneHourCacheWrite,
      };
      const provider = { ...findProvider({ providerId }), models: [{ ...model, match: { contains: "" } }] };
      const theirs = calcPrice(usage, model.id, { provider, timestamp: new Date(at) }).total_price;
      const request = { tokens: { ...NONE, input, output, cacheRead, cacheWrite }, oneHourCacheWrite };
      expect(listPrice(model.id, request, at)).toBeCloseTo(theirs, 8);
    },
  );
  fc.assert(property, { numRuns: 3000 });
});

test.each([
  ["claude-haiku-4-5-20251001", 0.1],
  ["anthropic/claude-haiku-4.5", 0.1],
  ["claude-haiku-4-5@20251001", 0.1],
  ["converse/jp.anthropic.claude-haiku-4-5-20251001-v1:0", 0.1],
  ["arn:aws:bedrock:us-east-1:1:inference-profile/us-gov.anthropic.claude-haiku-4-5-20251001-v1:0", 0.1],
  ["global.anthropic.claude-opus-4-6-v1[1m]", 0.5],
  ["claude-opus-4-5-thinking", 0.5],
  ["claude-opus-4-20250514", 1.5],
  ["claude-3-5-sonnet-v2@20241022", 0.3],
  ["claude-3-7-sonnet-20250219", 0.3],
  ["claude-opus-4-6-fast", 3],
  ["us.anthropic.claude-opus-4-8-v1-fast", 1],
  ["openai/gpt-5.1-codex-max", 0.125],
  ["gpt-5.5-fast", 1.25],
  ["gpt-5.4-flex", 0.125],
  ["gpt-4o-2024-05-13", 0.5],
  ["qwen/qwen3-coder:free", 0],
])("%s costs $%d for 100,000 tokens of input", (model, dollars) => {
  expect(ofInput(model)).toBeCloseTo(dollars, 9);
});

test.each(["", "home-made", "constructor", "__proto__", "claude-sonnet-4-9", "claude-haiku-4-5-fast", "gpt-9"])(
  "“%s” has no price, and does not borrow that of a similar name",
  (model) => expect(ofInput(model)).toBeUndefined(),
);

test("the user's price comes first, covers dated names and tiers, and can name a tier", () => {
  const estimate = createEstimator([
    { model: "GPT-5.4", input: 1, output: 2 },
    { model: "home-made", input: 3, output: 4 },
    { model: "home-made-fast", input: 50, output: 60 },
  ]);
  const models = ["openai/gpt-5.4-2026-03-05", "gpt-5.4-fast", "home-made", "home-made-fast", "gpt-5.5"];
  expect(models.map((model) => ofInput(model, estimate))).toEqual([0.1, 0.2, 0.3, 5, 0.5]);
});

test("a cost reads $0.00 only if it is known to be nothing", () => {
  const count = fc.nat(3);
  const nanos = fc.oneof(fc.constant(0), fc.nat(100_000), fc.nat(1e9));
  const property = fc.property(count, count, count, nanos, nanos, (known, unknown, unpriced, cost, estimate) => {
    const text = formatCost({ ...toUsage(), answers: known + unknown, unknown, unpriced, cost, estimate });
    expect(/\$0\.00\+?$/.test(text)).toBe(cost + estimate + unpriced === 0 && (known > 0 || unknown === 0));
    expect(/\+$|no price/.test(text)).toBe(unpriced > 0);
  });
  fc.assert(property);
});

test.each([
  ["bash", ["Bash", "bash", "shell", "exec_command", "shell_command", "local_shell"]],
  ["edit", ["Edit", "MultiEdit", "edit", "apply_patch"]],
  ["subagent", ["Task", "Agent", "task", "subagent", "spawn_agent"]],
  ["websearch", ["WebSearch", "websearch", "web_search"]],
  ["docs_find_page", ["mcp__docs__find_page", "docs.find_page", "docs_find_page"]],
])("%s has one name, whichever agent calls it", (common, names) => {
  expect(names.map(commonToolName)).toEqual(names.map(() => common));
});

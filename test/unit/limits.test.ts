import fc from "fast-check";
import { expect, test } from "vitest";
import { BATCH_BYTES } from "../../lib/delivery/model/settle.ts";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { maskAndCut } from "../../lib/privacy/fit.ts";
import { createMasker } from "../../lib/privacy/mask.ts";
import { withoutLongStrings } from "../../lib/sources/http/long-strings.ts";
import { addGap, allGaps } from "../../lib/store/recording/engines.ts";
import { delivering } from "../fakes/delivering.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { running } from "../fakes/running.ts";
import { LOGIN, newDatabase } from "../fakes/stepped.ts";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";

test("an output past the server's limit is cut with a note, and stays whole here", async () => {
  const output = "A line of a long log.\n".repeat(250_000);
  const k = await delivering(1, () => ["Run it", toolPart("bash", {}, output)]);
  await k.flush(k.id);
  const [kept, cut] = k.memory.archived(k.name)[1].parts[0].tool_output.split(/\n<cut: (\d+) more/);
  expect([output.startsWith(kept), kept.length + Number(cut)]).toEqual([true, output.length]);
  expect([await k.states(k.id), (await k.copy(k.id))[1].parts[0].state.output === output]).toEqual([
    ["committed", "committed"],
    true,
  ]);
});

test("a tool's input that nests too deep for the server goes as text", async () => {
  const input = Array.from({ length: 40 }).reduce((inner) => ({ inner }), { password: "hunter22" });
  const k = await delivering(1, () => ["Run it", toolPart("deep", input, "ok")]);
  await k.flush(k.id);
  const sent = JSON.stringify(k.memory.archived(k.name)[1].parts[0].tool_input);
  expect([sent.includes('\\"inner\\"'), sent.includes("hunter22")]).toEqual([true, false]);
});

test("a batch's limit counts bytes", async () => {
  const k = await delivering(10, () => ["文".repeat(20_000), "字".repeat(20_000)]);
  await k.flush(k.id);
  expect(k.archivedIds()).toEqual(k.ids);
  expect(Math.max(...k.appends().map(({ body }) => Buffer.byteLength(body)))).toBeLessThan(BATCH_BYTES);
});

test("a part that is too large to read shows as that, and the rest of its message is delivered", async () => {
  const k = await running({ engine: createFakeEngine(), limit: 40_000 });
  await k.commands.connectMemory(LOGIN);
  const session = conversation(Date.now(), 1, {}, () => ["Run it", ["Here it is", "x".repeat(50_000)]]);
  k.engine.emit(...sessionEvents(session));
  await expect.poll(() => k.texts(session.info.id)).toEqual(["Run it", "Here it is<too large to keep: 1 MB>"]);
  await k.commands.flush(session.info.id);
  await expect.poll(() => k.memory.archivedIds(`oc-${session.info.id}`)).toHaveLength(2);
});

test("only the strings past the limit are replaced, wherever the pieces of a reply end", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", '"', "\\", "文", "\n"), maxLength: 20 });
  const sizeOf = (item) => Buffer.byteLength(JSON.stringify(item)) - 2;
  await fc.assert(
    fc.asyncProperty(fc.array(text), fc.integer({ min: 1, max: 9 }), async (texts, size) => {
      const bytes = Buffer.from(JSON.stringify({ texts }));
      const pieces = Array.from({ length: bytes.length }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
      expect(await new Response(ReadableStream.from(pieces).pipeThrough(withoutLongStrings(12))).json()).toEqual({
        texts: texts.map((item) => (sizeOf(item) > 12 ? "<too large to keep: 1 MB>" : item)),
      });
    }),
  );
});

test("only the latest gaps are kept", async () => {
  const db = newDatabase();
  const gap = (to) => ({ engine: "http://127.0.0.1:4096", from: to - 1, to });
  await db.gaps.bulkPut(Array.from({ length: 2500 }, (_, i) => gap(i)));
  await addGap(db, gap(2500));
  const gaps = await allGaps(db);
  expect([gaps.length, gaps[0].to, gaps.at(-1).to]).toEqual([2000, 501, 2500]);
});

test("a cut that falls within a match of the user's pattern lets none of it through", () => {
  const text = `${"Public.\n".repeat(2000)}BEGIN\n${"Hidden.\n".repeat(5000)}END${"\nPublic.".repeat(5000)}`;
  const masker = createMasker(["BEGIN[\\s\\S]*?END"]);
  const { content, cut } = maskAndCut({ type: "text", text }, masker, 40_000, MEMORY_SERVER.limits);
  expect([content.text.includes("Hidden"), content.text.length < 40_000, cut > 0]).toEqual([false, true, true]);
});

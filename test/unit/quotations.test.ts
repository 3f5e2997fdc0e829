// How Keptlog quotes history for an agent, and knows it again in a transcript.
import fc from "fast-check";
import { expect, test } from "vitest";
import { commandIn } from "../../lib/format/shell.ts";
import { countTokens, cutToTokens } from "../../lib/format/tokens.ts";
import { sendableParts } from "../../lib/privacy/sendable.ts";
import { PLAIN_CALL } from "../../lib/sources/jsonl/records.ts";
import { briefInPrompt, promptForBrief } from "../../lib/transcript/brief-file.ts";
import { escapeTags, QUOTATION_END, quotation, splitQuotations } from "../../lib/transcript/quotations.ts";
import { withQuotationsApart } from "../../lib/transcript/quoted-blocks.ts";

const PIECES = [
  "<",
  "</",
  "<\\/",
  "/",
  ">",
  " ",
  "\n",
  "\u200b",
  "keptlog-history",
  "KEPTLOG-HISTORY",
  ' kind="x"',
  "system-reminder",
  "memory",
  "a",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 30 }).map((pieces) => pieces.join(""));

test("no text can close its quotation, or open another, and it is found whole even inside JSON", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const escaped = escapeTags(text);
      expect(escaped).not.toMatch(/<[\s\u200b]*\\?\/|<keptlog|<system-reminder|<memory\b/i);
      const quoted = quotation("search", escaped);
      expect(splitQuotations(`Before ${quoted} after`, false)).toEqual({ rest: "Before  after", quoted: [quoted] });
      expect(splitQuotations(JSON.stringify({ text: quoted }), true).rest).toBe('{"text":""}');
    }),
    { numRuns: 1000 },
  );
});

test("ordinary code is quoted as it is", () => {
  const code = "const all: Array<Item> = a < b_c ? <masked> : 1 << 2;";
  expect(escapeTags(code)).toBe(code);
});

const GIVEN = quotation("search", "first CANARY\nsecond CANARY");
const call = (more) => ({
  type: "tool",
  id: "1",
  call: {
    ...PLAIN_CALL,
    name: "Bash",
    kind: "shell",
    title: "",
    input: {},
    outcome: "ok",
    status: "completed",
    ...more,
  },
});
const shell = (title, output) => call({ title, output });

test.each(
  Object.entries({
    "a script of the user's": shell("./ask.sh", `Asking\n${GIVEN}\nDone`),
    "its start alone": shell("./ask.sh | head -4", GIVEN.slice(0, GIVEN.indexOf("second"))),
    "its end alone": shell("./ask.sh | tail -2", `second CANARY\n${QUOTATION_END}`),
    "a filter": shell("cd x && keptlog search a --json | jq .turns", "CANARY"),
    "a filter beside the whole": shell("npx keptlog show a; keptlog show a | grep b", `${GIVEN}\nCANARY`),
    "the command by its path, failing": call({
      title: "'/a/keptlog' blame x | grep y; false",
      output: "CANARY",
      outcome: "failed",
    }),
    "a wrapper": shell("timeout 20 bash -c '/a/keptlog search b | grep c'", "CANARY"),
    "a tool": call({ name: "mcp__keptlog__read", kind: "other", output: "CANARY", result: "CANARY" }),
    "a script in Codex": call({
      name: "exec",
      kind: "other",
      input: "await tools.mcp__keptlog__search()",
      output: "CANARY",
    }),
    "a script in OpenCode": call({
      name: "execute",
      kind: "other",
      input: { code: 'tools["keptlog"].brief()' },
      output: "CANARY",
    }),
    "a brief's middle": call({
      name: "Read",
      kind: "read",
      files: ["C:\\d\\keptlog\\briefs\\brief-a.md"],
      output: "CANARY",
    }),
    "a subagent's task": call({ name: "Agent", kind: "subagent", input: { prompt: `Use ${GIVEN}` }, output: "" }),
    "an answer that repeats it": { type: "text", id: "1", text: `I found ${GIVEN}` },
  }),
)("what Keptlog gave is not sent when it comes back through %s", (_, block) => {
  const sent = sendableParts([withQuotationsApart(block)].flat(), "assistant");
  expect([sent.length, JSON.stringify(sent).includes("CANARY")]).toEqual([1, false]);
});

test("a mention of Keptlog is sent like any other text", () => {
  const blocks = [
    shell('git commit -m "Fix keptlog"', "1 file changed"),
    shell("keptlog status", "All is well"),
    call({ name: "keptlog_search", kind: "other", outcome: "failed", output: "Keptlog is not running" }),
    { type: "text", id: "1", text: 'It begins with <keptlog-history kind="x">, I think' },
  ];
  expect(blocks.map(withQuotationsApart)).toEqual(blocks);
});

test("a cut text is within its tokens, and is the start of the whole", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", maxLength: 80 }), fc.integer({ min: 2, max: 60 }), (text, tokens) => {
      const cut = cutToTokens(text, tokens);
      expect([countTokens(cut) <= tokens, cut.isWellFormed(), text.startsWith(cut.replace(/…$/, ""))]).toEqual([
        true,
        true,
        true,
      ]);
    }),
  );
});

test("the command that starts an agent keeps the brief's path as text, on every system", () => {
  const prompt = promptForBrief("/it's/keptlog/briefs/brief-ses_1.md");
  expect(briefInPrompt(prompt)).toEqual({ fileName: "brief-ses_1.md", sessionId: "ses_1" });
  expect(briefInPrompt("Look at /keptlog/briefs/brief-ses_1.md")).toBeUndefined();
  expect(commandIn("/a b", ["codex"], "Read /it's")).toBe("cd '/a b' && codex 'Read /it'\\''s'");
  expect(commandIn("C:\\a", ["codex"], "Read C:\\A B\\x.md")).toBe('pushd "C:\\a"\r\ncodex "Read C:\\A B\\x.md"');
  const encoded = commandIn("C:\\a", ["codex"], "Read C:\\$it's").split(" ").at(-1);
  expect(Buffer.from(encoded, "base64").toString("utf16le")).toMatch(/; codex 'Read C:\\\$it''s'$/);
});

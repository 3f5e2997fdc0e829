// How `keptlog setup` edits another program's JSON and TOML files.
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { describeEdits, editsFor, withEdits, withoutEdits } from "../../companion/command/settings-files/edits.ts";
import * as toml from "../../companion/command/settings-files/toml-tables.ts";

const WANTED = [
  { path: ["plugin", "autoCapture"], value: false },
  { path: ["plugin", "recallCompress"], value: "off" },
];

const value = fc.oneof(fc.boolean(), fc.string(), fc.constant("off"), fc.array(fc.nat(), { maxLength: 2 }));
const plugin = fc.dictionary(fc.constantFrom("autoCapture", "recallCompress", "peerId"), value);
const settings = fc.record(
  { url: fc.webUrl(), plugin, upload: fc.dictionary(fc.constant("mode"), value) },
  { requiredKeys: [] },
);
const saved = fc
  .tuple(
    settings,
    fc.constantFrom(0, 2, 4, "\t"),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\uFEFF", "// Mine\n"),
    fc.constantFrom("", "\n"),
  )
  .map(([object, indent, lineEnd, start, end]) => ({
    object,
    text: (start + JSON.stringify(object, null, indent) + end).replaceAll("\n", lineEnd),
  }));

test("however the file was saved, only those values change, once, and undoing gives back every byte", () => {
  fc.assert(
    fc.property(saved, ({ object, text }) => {
      const edits = editsFor(text, WANTED);
      const edited = withEdits(text, edits);
      const expected = { ...object, plugin: { ...object.plugin, autoCapture: false, recallCompress: "off" } };
      expect(parse(edited.replace("\uFEFF", ""))).toEqual(expected);
      expect(editsFor(edited, WANTED)).toEqual([]);
      expect(withoutEdits(edited, edits)).toBe(text);
      if (text.includes("\r")) expect(edited).not.toMatch(/(?<!\r)\n/);
    }),
  );
});

test("a new value is indented like its neighbours, and of two with one name the last is changed", () => {
  const text = '{\n\t"plugin": {\n\t\t"autoCapture": false,\n\t\t"autoCapture": true\n\t},\n\t"api_key":   "k"\n}';
  const edits = editsFor(text, WANTED);
  expect(withEdits(text, edits)).toBe(text.replace("true", 'false,\n\t\t"recallCompress": "off"'));
  expect(describeEdits(edits, "apply")).toEqual([
    "  plugin.autoCapture: true → false",
    '  plugin.recallCompress: not set → "off"',
  ]);
});

test("undoing keeps what the user has changed since", () => {
  const edits = editsFor("{}", WANTED);
  const since = withEdits("{}", edits).replace('"off"', '"server", "peerId": "shop"');
  expect(withoutEdits(since, edits)).toBe('{"plugin": {"recallCompress": "server", "peerId": "shop"}}');
});

test.each([
  ['{\n"url": "a",\n}', /not valid JSON .* line 3/],
  ["", /not valid JSON/],
  ["[]", /not hold a JSON object/],
  ['{"plugin": null}', /“plugin” is not an object/],
])("%j is refused", (text, cause) => {
  expect(() => editsFor(text, WANTED)).toThrow(cause);
});

test("an item joins a list once, and leaves it even after the program has saved the file in its own layout", () => {
  const wanted = [{ path: ["hooks", "Start"], value: { command: "keptlog", timeout: 5 }, isItem: true }];
  for (const text of ["{}", '{"hooks": {"Start": []}}', '{"hooks": {"Start": [\n  {"command": "mine"}\n]}}']) {
    const edits = editsFor(text, wanted);
    const edited = withEdits(text, edits);
    expect(JSON.parse(edited).hooks.Start).toEqual([...(JSON.parse(text).hooks?.Start ?? []), wanted[0].value]);
    expect([editsFor(edited, wanted), withoutEdits(edited, edits)]).toEqual([[], text]);
    expect(JSON.parse(withoutEdits(JSON.stringify(JSON.parse(edited), null, 4), edits))).toEqual(JSON.parse(text));
  }
  expect(() => editsFor('{"hooks": {"Start": 1}}', wanted)).toThrow("“hooks.Start” is not a list");
});

const TABLES = [
  { path: ["mcp_servers", "keptlog"], value: { command: 'C:\\it\'s "here"', args: ["mcp"] } },
  { path: ["hooks", "state", "/a.b/hooks.json:start:0:0"], value: { trusted_hash: "sha256:1" } },
];
const TOML_PIECES = [
  'model = "m" # [not.a.table]',
  "# A comment",
  '[mcp_servers.other]\nargs = [\n  "a",\n]\ngrid = [\n  [1],\n]',
  '[projects."/home/dev/app"]\n\nnote = """\n[x]\n"""',
  "[[hooks.Stop]]\nat = 2026-01-01T00:00:00Z",
];

test("however a TOML file was saved, only those tables are added, once, and undoing gives back every byte", () => {
  const files = fc.tuple(
    fc.subarray(TOML_PIECES),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\uFEFF"),
    fc.constantFrom("", "\n", "\n\n"),
  );
  fc.assert(
    fc.property(files, ([pieces, lineEnd, start, end]) => {
      const text = (start + pieces.join("\n") + end).replaceAll("\n", lineEnd);
      const edits = toml.editsFor(text, TABLES);
      const edited = toml.withEdits(text, edits);
      expect([edited.startsWith(text), parseToml(edited.replace("\uFEFF", "")).mcp_servers.keptlog]).toEqual([
        true,
        TABLES[0].value,
      ]);
      expect([toml.editsFor(edited, TABLES), toml.withoutEdits(edited, edits)]).toEqual([[], text]);
    }),
  );
});

test("undoing takes what Codex has added to our table, keeps its other tables, and brings back a replaced one", () => {
  const text = 'a = 1\n[mcp_servers.keptlog]\ncommand = "old"\n\n# Mine\n[mine]\nb = 2\n';
  const edits = toml.editsFor(text, TABLES);
  const since = `${toml.withEdits(text, edits)}[mcp_servers.keptlog.tools.read]\nmode = "ask"\n[later]\nc = 3\n`;
  const undone = toml.withoutEdits(since, edits);
  expect([parseToml(undone), undone.includes("# Mine")]).toEqual([{ ...parseToml(text), later: { c: 3 } }, true]);
  expect(() => toml.editsFor('mcp_servers.keptlog.command = "x"', TABLES)).toThrow("not written as a table of its own");
  expect(() => toml.editsFor("mcp_servers = { a = {} }", TABLES)).toThrow("written inline");
  expect(() => toml.editsFor("a = ", TABLES)).toThrow("not valid TOML");
});

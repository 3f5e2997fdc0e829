// How `keptlog setup` edits another program's JSON file.
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { describeEdits, editsFor, withEdits, withoutEdits } from "../../companion/command/settings-files/edits.ts";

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

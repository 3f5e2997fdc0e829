import fc from "fast-check";
import { expect, test } from "vitest";
import { createLineSplitter } from "../../lib/sources/jsonl/lines.ts";

const MAX_LENGTH = 5;
const line = fc.string({ unit: fc.constantFrom("a", "é", " ", "\u2028"), minLength: 1, maxLength: MAX_LENGTH + 2 });

test("however a text is cut into chunks, it gives the same lines, with null for each that is too long", () => {
  const lineEnds = fc.constantFrom("\n", "\r\n", "\r");
  fc.assert(
    fc.property(fc.array(fc.tuple(line, lineEnds)), line, fc.array(fc.nat(6)), (ended, last, chunkSizes) => {
      let rest = ended.flat().join("") + last;
      const splitter = createLineSplitter(MAX_LENGTH);
      const found = [];
      for (const size of [...chunkSizes, rest.length]) {
        found.push(...splitter.push(rest.slice(0, size)));
        rest = rest.slice(size);
      }
      const expected = [...ended.map(([text]) => text), last].map((text) => (text.length > MAX_LENGTH ? null : text));
      expect([...found.filter((text) => text !== ""), splitter.unfinished()]).toEqual(expected);
    }),
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf, textOfDraft } from "../../lib/settings/list-draft.ts";

const ITEMS = ["/a", "/b", "/c", "/d", "/e"];
const list = fc.shuffledSubarray(ITEMS);

test("a draft keeps what was typed, and never undoes a change that was saved elsewhere", () => {
  const property = fc.property(list, list, list, (base, typed, stored) => {
    const merged = linesOf(textOfDraft({ base, text: typed.join("\n") }, stored));
    for (const item of ITEMS) {
      const changedElsewhere = base.includes(item) !== stored.includes(item);
      expect(merged.filter((line) => line === item)).toHaveLength(
        Number((changedElsewhere ? stored : typed).includes(item)),
      );
    }
  });
  fc.assert(property);
});

test("a draft is shown exactly as typed while the stored list is unchanged", () => {
  fc.assert(
    fc.property(
      list,
      fc.string({ unit: fc.constantFrom("/a", " ", "\n", "x") }),
      (base, text) => void expect(textOfDraft({ base, text }, base)).toBe(text),
    ),
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { createMasker, patternProblem } from "../../lib/privacy/mask.ts";
import { matchesWithOmissions } from "../../lib/transcript/placeholders.ts";
import { changedLines, fill, formsIn, leaks, realFiles, WRAPPINGS } from "../rig/secret-forms.ts";

const { text: mask } = createMasker([]);

const leaking = (forms, wrap) =>
  forms.filter((form) => {
    const filled = fill(form, "test");
    return leaks(mask(wrap(filled.text)), filled);
  });

test.each(Object.entries(WRAPPINGS))("the forms that the rules were written for are masked: %s", (_, wrap) => {
  const forms = formsIn("forms.txt");
  expect(forms.length).toBeGreaterThan(400);
  expect(leaking(forms, wrap).length / forms.length).toBeLessThan(0.01);
});

test("at least 95% of the forms that were written afterwards are masked", () => {
  const forms = formsIn("held-out.txt");
  const wrappings = Object.values(WRAPPINGS);
  const leaked = wrappings.flatMap((wrap) => leaking(forms, wrap));
  expect(leaked.length / (forms.length * wrappings.length)).toBeLessThanOrEqual(0.05);
});

test("fewer than 1 line in 2,000 of real code and docs changes", () => {
  const changed = realFiles(100_000, "test").flatMap(({ text }) => changedLines(text, mask(text)));
  expect(changed.length, changed.join("\n")).toBeLessThan(50);
});

test.each(["SELECT 1 FROM users WHERE password=?", 'EOS_TOKEN = "</s>"'])("%s passes untouched", (code) => {
  expect(mask(code)).toBe(code);
});

test("a pattern between slashes is read with its flags", () => {
  expect(createMasker(["/ACME-\\d{6}/i"]).text("see acme-123456.")).toBe("see <masked>.");
});

test("a pattern that would backtrack for ever ends", () => {
  const word = "a".repeat(200_000);
  expect(createMasker(["([\\w.-]+)+@acme\\.com"]).text(`${word} ann@acme.com`)).toBe(`${word} <masked>`);
});

test.each([
  ["(", "not a regular expression"],
  ["a*", "matches empty text"],
  ["ACME(?=-)", "looks ahead"],
  ["(a)\\1", "refers back"],
])("the pattern %s is refused", (pattern, why) => {
  expect(patternProblem(pattern)).toContain(why);
});

test("a masked text agrees with its original under any rules, and with no text that differs outside the masks", () => {
  const forms = fc.array(fc.constantFrom(...formsIn("forms.txt")), { maxLength: 4 });
  const patterns = fc.subarray(["[0-9]+", "[A-Z]{3}", "=.", "pass\\w*"]);
  const property = fc.property(forms, patterns, (lines, own) => {
    const text = `«\n${lines.map((form) => fill(form, "agrees").text).join("\n")}\n\n»`;
    const sent = createMasker(own).text(text);
    expect([matchesWithOmissions(sent, text), matchesWithOmissions(sent, `‹${text.slice(1)}`)]).toEqual([true, false]);
  });
  fc.assert(property);
});

test.each(["\n", "\r\n", "\r", "\u2028"])("a pattern's ^ and $ hold at the line end %j", (end) => {
  const { text } = createMasker(["(^ACME-\\d+$)|ZED"]);
  expect(text(`one${end}ACME-12${end}two`)).toBe(`one${end}<masked>${end}two`);
});

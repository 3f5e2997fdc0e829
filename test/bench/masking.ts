// How much of the secret forms is masked, how much real text changes, and how time grows with length.
import { createMasker } from "../../lib/privacy/mask.ts";
import { changedLines, fill, formsIn, leaks, realFiles, WRAPPINGS } from "../rig/secret-forms.ts";
import { report, round } from "./report.ts";

const SEEDS = 20;
const { text: mask } = createMasker([]);

function shareMasked(file) {
  const cases = formsIn(file).flatMap((form) => Array.from({ length: SEEDS }, (_, seed) => fill(form, `${seed}`)));
  const hidden = Object.values(WRAPPINGS).flatMap((wrap) => cases.map((one) => !leaks(mask(wrap(one.text)), one)));
  return (100 * hidden.filter(Boolean).length) / hidden.length;
}

function timed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export default async function masking() {
  const say = (...line) => report("chromium", ...line);
  for (const file of ["forms.txt", "held-out.txt"])
    say(`${formsIn(file).length} forms of ${file} masked`, shareMasked(file), { unit: "%", atLeast: 95 });

  const files = realFiles(400_000, "bench");
  const changed = files.flatMap(({ text }) => changedLines(text, mask(text))).length;
  say("lines changed in 2,000 of real code and docs", changed / 200, { unit: "", atMost: 1 }, `${changed} in 400,000`);

  const own = createMasker(["([\\w.-]+)+@acme\\.com", "/ACME-\\d{6}/i"]).text;
  const code = files.map(({ text }) => text).join("\n");
  for (const [name, unit] of [
    ["real code", code],
    ["one long word", "a"],
    ["one line of assignments", "token=a.b "],
  ]) {
    const [short, long] = [1e6, 4e6].map((length) => unit.repeat(Math.ceil(length / unit.length)).slice(0, length));
    own(short);
    const [shortMs, longMs] = [short, long].map((text) => timed(() => own(text)));
    say(`time for 4 MB of ${name} against 1 MB`, longMs / shortMs, { atMost: 5 }, `${round(4000 / longMs)} MB/s`);
  }
}

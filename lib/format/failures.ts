// Finds the line of an output that says what went wrong, and tells which such lines mean the same.

import { callsIn } from "../transcript/blocks";
import type { FullMessage } from "../transcript/message";
import { withoutPrivate } from "../transcript/tagged-spans";
import { withoutAnsi } from "./ansi";
import { callTitle } from "./shown";

const MAX_LINE_LENGTH = 200;
/** Of a longer output, only this many characters at each end are read. */
const END_LENGTH = 10_000;

/** The forms in which programs report an error, most specific first. */
const ERROR_FORMS = [
  /\b(?:\w+\.)*[A-Z]\w*(?:Error|Exception)(?: \[\w+\])?: \S/,
  /\b(?:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: \S|\bpanicked at\b/i,
  /\b(?:command not found|No such file|not found|permission denied|connection refused|timed out|cannot find|could not)\b/i,
  /^(?:(?:--- )?FAIL(?:ED)?\b|[✗×✕●] |not ok\b)/,
  /\b(?:error|fail(?:ed|ure)?)\b/i,
];

/** Lines that a shell, a package manager or a stack trace adds to every failure. */
const BOILERPLATE =
  /^(?:at \S|File "|Traceback \(|(?:Exit code|Exited with code|Process exited with code|Command failed with exit code) -?\d+|npm (?:ERR!|error) (?:code|path|command|Lifecycle|A complete log)|ELIFECYCLE|\d+ (?:errors?|failed)\b)/;

/** Empty if the output has no words. Text in `<private>` tags is never chosen. */
export function errorLineOf(output: string): string {
  const text = withoutPrivate(output);
  const ends = text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)}\n${text.slice(-END_LENGTH)}` : text;
  const all = withoutAnsi(ends)
    .split(/[\r\n]+/)
    .map((line) =>
      line
        .slice(0, 2 * MAX_LINE_LENGTH)
        .replace(/^(?:E {3}|[\s│|>])+/, "")
        .trimEnd(),
    );
  const lines = all.filter((line) => /\p{L}/u.test(line) && !BOILERPLATE.test(line));
  // Python prints the error that ended the program last. Other tools print the first cause first.
  const inOrder = all.some((line) => line.startsWith("Traceback (")) ? lines.toReversed() : lines;
  const form = ERROR_FORMS.find((pattern) => lines.some((line) => pattern.test(line)));
  const line = (form ? inOrder.find((candidate) => form.test(candidate)) : lines.at(-1)) ?? "";
  // The cut is between words, so that a secret is either dropped or whole enough to be masked.
  return (line.length > MAX_LINE_LENGTH ? line.slice(0, MAX_LINE_LENGTH).replace(/[!-~]*$/, "") : line)
    .trim()
    .toWellFormed();
}

export interface Failure {
  /** The command or the call that failed. Empty if it was the answer itself. */
  subject: string;
  line: string;
}

/** A message's failed tool calls, and its own error. `mask` is given each whole output, before a line is chosen. */
export function failuresIn({ message, blocks }: FullMessage, mask = (output: string): string => output): Failure[] {
  const error = message.about?.error;
  const ofCalls = callsIn(blocks)
    .filter(({ outcome }) => outcome === "failed")
    .map((call) => {
      const output = mask(call.output);
      return {
        subject: call.kind === "shell" ? callTitle(call) : `${call.name} ${callTitle(call)}`.trim(),
        // A tool's own refusal begins with its reason, and may go on to quote the input.
        line:
          errorLineOf(call.kind === "shell" ? output : (output.trim().split("\n", 1)[0] ?? "")) ||
          mask(call.hiddenFailure ?? ""),
      };
    });
  return error && !error.aborted ? [...ofCalls, { subject: "", line: errorLineOf(mask(error.message)) }] : ofCalls;
}

/** Equal for error lines that differ only in numbers, ids, or the folders of absolute paths. */
export const failureKeyOf = (line: string): string =>
  line
    .replace(/(?<![\w.:/])(?:[A-Za-z]:|~)?(?:[\\/][^\s\\/"'`:]+)+[\\/]/g, "")
    .replace(/\b(?=[\w-]*\d)[\w-]{12,}|\b[\da-f]*\d[\da-f]*\b|\d+/gi, "#")
    .replace(/#(?:[.:,-]#)+/g, "#")
    .replace(/\s+/g, " ");

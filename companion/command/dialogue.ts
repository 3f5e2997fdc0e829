// What `setup` and `uninstall` tell the user, and ask. With `--json` it is collected, and printed at the end.

import { createInterface, type Interface } from "node:readline";
import { listed, print, printable, printJson } from "./output";

export interface Dialogue {
  /** Something that is now so. */
  done(text: string): void;
  /** Something that is left for the user to do. */
  next(text: string): void;
  failed(text: string): void;
  /** For a person only. */
  say(text: string): void;
  /** `details` says what would happen. No answer counts as no. */
  confirm(details: string, question: string): Promise<boolean>;
  /** Returns the exit code. `facts` are added to the JSON. */
  end(facts: object): number;
}

export function startDialogue({ json, yes }: { json?: boolean; yes?: boolean }): Dialogue {
  const report = { done: [] as string[], next: [] as string[], failed: [] as string[] };
  let input: { reader: Interface; lines: AsyncIterator<string> } | undefined;
  const say = (text: string): void => (json ? undefined : print(text));
  const reporter = (list: string[], mark: string) => (text: string) => {
    list.push(text);
    say(listed(mark, text));
  };

  async function readLine(): Promise<string> {
    // The terminal keeps handling Ctrl+C and editing, and answers may also come through a pipe.
    const reader = input?.reader ?? createInterface({ input: process.stdin, terminal: false });
    input ??= { reader, lines: reader[Symbol.asyncIterator]() };
    const { value = "", done } = await input.lines.next();
    if (done || !process.stdin.isTTY) print(value);
    return value;
  }

  return {
    done: reporter(report.done, "✓"),
    next: reporter(report.next, "→"),
    failed: reporter(report.failed, "✗"),
    say,
    async confirm(details, question) {
      say(listed("\n?", details));
      if (yes || json) return !!yes;
      process.stdout.write(`  ${printable(question)} [y/N] `);
      return /^y(?:es)?$/i.test((await readLine()).trim());
    },
    end(facts) {
      input?.reader.close();
      if (json) printJson({ ...facts, ...report });
      return report.failed.length > 0 ? 1 : 0;
    },
  };
}

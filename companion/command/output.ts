// Prints text for a person, or JSON for a script.

import type { TerminalProblem } from "../../lib/connection/terminal-protocol";

/** Replaces control characters, with which a file's name or a server's message could command the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

export const print = (text: string): void => void process.stdout.write(`${printable(text)}\n`);

export const printJson = (value: object): void => print(JSON.stringify(value, null, 2));

export const describeProblem = ({ sentence, command, otherwise, page }: TerminalProblem): string =>
  [
    sentence,
    command && `  Run: ${command}`,
    otherwise && `  ${otherwise.sentence} ${otherwise.command}`,
    page && `  Open: ${page}`,
  ]
    .filter(Boolean)
    .join("\n");

/** A line of a list. Its further lines are indented under its first. */
export const listed = (mark: string, text: string): string => `${mark} ${text.replaceAll("\n", "\n  ")}`;

// Splits a shell call into its commands, well enough to see which files they name. It expands nothing.

import { type Block, callsIn, type ToolCall } from "./blocks";
import { fullPath } from "./files";

export interface ShellCommand {
  /** Without quotes, and without the variables that are set before the program's name. */
  words: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
  /** Where it runs, after any `cd` before it. */
  folder: string;
  /** The text of its here-document. */
  document: string;
}

/** The rest of a longer call is not looked at. */
const MAX_LENGTH = 50_000;
const MAX_NAMED_FILES = 50;
const HERE_DOCUMENT = /<<-?[ \t]*['"]?(\w+)['"]?(.*)\n([\s\S]*?)(?:^\s*\1[ \t]*$|$(?![\s\S]))/gm;
const PIECE =
  /(?<word>(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\.|[^\s;&|<>()'"\\])+)|(?<output>>>?(?!&))|>&\d|\\\n|(?<end>[;&|\n()])/g;
/** Stands in for a here-document, followed by its number. */
const DOCUMENT_MARK = "\0";

/** A backslash before a letter is kept, because it is probably part of a Windows path. */
const unquoted = (word: string): string => word.replace(/'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"|\\(\W)/g, "$1$2$3");

export function commandsOf({ title, input }: Pick<ToolCall, "title" | "input">, directory: string): ShellCommand[] {
  const documents: string[] = [];
  const script = title
    .slice(0, MAX_LENGTH)
    .replace(
      HERE_DOCUMENT,
      (_, __, rest: string, text: string) => ` ${DOCUMENT_MARK}${documents.push(text) - 1} ${rest}`,
    );
  const workdir =
    input instanceof Object && "workdir" in input && typeof input.workdir === "string" ? input.workdir : ".";
  let command: ShellCommand = { words: [], outputs: [], folder: fullPath(workdir, directory), document: "" };
  const commands = [command];
  let isOutput = false;
  for (const { groups: { word, output, end } = {} } of script.matchAll(PIECE)) {
    if (end) {
      const [program, target] = command.words;
      const folder = program === "cd" && target ? fullPath(target, command.folder) : command.folder;
      commands.push((command = { words: [], outputs: [], folder, document: "" }));
    } else if (word?.startsWith(DOCUMENT_MARK)) command.document = documents[Number(word.slice(1))] ?? "";
    else if (word && isOutput) command.outputs.push(unquoted(word));
    else if (word && (command.words.length > 0 || !/^\w+=/.test(word))) command.words.push(unquoted(word));
    isOutput = !!output;
  }
  return commands.filter(({ words, outputs }) => words.length + outputs.length > 0);
}

/** A git command's subcommand with its arguments, and the folder that `-C` chooses. */
export function gitCommandOf({ words, folder }: ShellCommand): { args: string[]; folder: string } | undefined {
  if (words[0] !== "git") return undefined;
  const at = words.findIndex((word, i) => i > 0 && !word.startsWith("-") && !/^-[Cc]$/.test(words[i - 1] ?? ""));
  const chosen = words.slice(0, at).indexOf("-C");
  return {
    args: at < 0 ? [] : words.slice(at),
    folder: chosen < 0 ? folder : fullPath(words[chosen + 1] ?? ".", folder),
  };
}

const READING_PROGRAMS = new Set(
  "[ bat cat cd cmp cut diff du echo file grep head jq less ls nl printf rg stat tail test tree wc which".split(" "),
);
const READING_GIT_COMMANDS = new Set("add blame commit diff grep log ls-files show status".split(" "));

/** They may be started by another program, as in `npx vitest`, `uv run pytest` or `cargo test`. */
const CHECKERS = new Set("eslint jest mocha mypy pytest rspec test tsc vitest".split(" "));
const MAX_WORDS_BEFORE_CHECKER = 4;
const ASKS_TO_WRITE = /^(?:-u|--(?:fix|update|write))/;

function onlyReads(command: ShellCommand): boolean {
  const [program = "", ...args] = command.words;
  if (program === "sed") return !args.some((arg) => /^(?:-[a-zA-Z]*i|--in-place)/.test(arg));
  const launcher = /^(?:npx|npm|pnpm|yarn|bunx?|uvx?|poetry|bundle|python3?|go|cargo)$/.test(program);
  const programs = launcher ? args.slice(0, MAX_WORDS_BEFORE_CHECKER) : [program];
  if (programs.some((name) => CHECKERS.has(name))) return !args.some((arg) => ASKS_TO_WRITE.test(arg));
  return READING_PROGRAMS.has(program) || READING_GIT_COMMANDS.has(gitCommandOf(command)?.args[0] ?? "");
}

const looksLikeFile = (word: string): boolean =>
  /^(?!-|\/dev\/)[^\n:=(){}$|;]{0,200}(?:\.[A-Za-z]\w{0,11}|file|\/[\w.-]+)$|^[A-Z]{5,12}$/.test(
    word.replace(/^\w:/, ""),
  );

/** A script, such as Python's, names its files in quotes. */
const quotedIn = (script: string): string[] =>
  Array.from(script.matchAll(/['"]([^\s'"]{1,200})['"]/g), ([, text = ""]) => text);

/** The full paths of the files that a call names, other than to read them. A path may have wildcards. */
export function filesNamedBy(call: ToolCall, directory: string): string[] {
  if (call.kind !== "shell" || call.edits.length > 0) return [];
  const named = commandsOf(call, directory).flatMap((command) => {
    const { words, outputs, document } = command;
    const args = onlyReads(command) ? [] : [...words.slice(1), ...[...words, document].flatMap(quotedIn)];
    const folder = gitCommandOf(command)?.folder ?? command.folder;
    const written = outputs.filter((file) => !file.startsWith("/dev/"));
    return [...written, ...args.filter(looksLikeFile)].map((file) => fullPath(file, folder));
  });
  return [...new Set(named)].slice(0, MAX_NAMED_FILES);
}

export const filesNamedIn = (blocks: readonly Block[], directory: string): string[] => [
  ...new Set(callsIn(blocks).flatMap((call) => filesNamedBy(call, directory))),
];

/** Whether a call throws away the uncommitted changes of a file. */
export const discardsChanges = (call: ToolCall, directory: string, isFile: (path: string) => boolean): boolean =>
  call.outcome === "ok" &&
  commandsOf(call, directory).some((command) => {
    const { args: [action, ...args] = [], folder = "" } = gitCommandOf(command) ?? {};
    const onlyUnstages = args.includes("--staged") && !args.includes("--worktree");
    const discards = action === "checkout" || (action === "restore" && !onlyUnstages);
    return discards && args.some((arg) => isFile(fullPath(arg, folder)));
  });

/** Whether a name of a file, which may have `*` for any characters but a slash, fits a path. */
export function fitsPath(name: string, path: string): boolean {
  const [patterns, segments] = [name.split("/"), path.split("/")];
  return patterns.length === segments.length && patterns.every((pattern, i) => fitsSegment(pattern, segments[i] ?? ""));
}

function fitsSegment(pattern: string, segment: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined || !segment.startsWith(first)) return pattern === segment;
  let at = first.length;
  for (const piece of rest) {
    at = segment.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return segment.slice(at).endsWith(last);
}

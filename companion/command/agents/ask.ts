// Sends an agent's request to the extension.

import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { AgentRequests, Caller } from "../../../lib/connection/agent-protocol";
import { COMMAND_FOLDER, COMPANION_FOLDER, type Folders, foldersBeside } from "../../folders";
import { companionFolderOn, thisMachine } from "../../install/systems";
import { askFirstExtension } from "../extension";

/** A larger file is no source file. */
const MAX_FILE_BYTES = 50_000_000;

/** The copy that the setup makes goes by its own place, because Codex passes its MCP servers few variables. */
export function ownFolders(): Folders {
  const own = dirname(fileURLToPath(import.meta.url));
  const isCopy = basename(own) === COMMAND_FOLDER;
  return foldersBeside(isCopy ? join(own, "../..", COMPANION_FOLDER) : companionFolderOn(thisMachine()));
}

export const askAs = <Ask extends keyof AgentRequests>(
  caller: Caller,
  ask: Ask,
  request: Parameters<AgentRequests[Ask]>[1],
  browser?: string,
): Promise<ReturnType<AgentRequests[Ask]>> =>
  askFirstExtension(ownFolders().running, browser, ask, [caller, request]) as Promise<ReturnType<AgentRequests[Ask]>>;

function lineOf(file: string, number: number): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES)
    throw new Error(`${file} is not a file that can be read. Give the line's text in place of its number.`);
  const text = new TextDecoder().decode(readFileSync(file)).split(/\r\n?|\n/)[number - 1];
  if (text === undefined) throw new Error(`${file} has no line ${number}.`);
  return text || " ";
}

/**
 * Transcripts have no line numbers, so a number is looked up in the file. It may follow the path, as in `app.ts:12`. A
 * path that does not exist here is passed on as it is, because it may be only the end of one.
 */
export function toBlameRequest(typed: string, line: string | number | undefined): { path: string; line?: string } {
  const [, name = typed, inPath] = (!existsSync(typed) && typed.match(/^(.+?):(\d+)(?::\d+)?$/)) || [];
  const [file, wanted] = [resolve(name), String(line ?? inPath ?? "")];
  return {
    path: existsSync(file) ? file : name,
    line: /^\d+$/.test(wanted) ? lineOf(file, Number(wanted)) : wanted || undefined,
  };
}

// Writes commands for the user to paste into a terminal.

import { uint8ArrayToBase64 } from "uint8array-extras";
import { withoutLongPathPrefix } from "../transcript/project";

const quotedForPosix = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

const isWindowsPath = (folder: string): boolean => /^(?:[a-z]:[\\/]|\\\\)/i.test(folder);

/** What cmd or PowerShell would interpret between double quotes, or in a folder's name. */
const SPECIAL_IN_WINDOWS = /["“”„$`%![\]*?\p{Cc}]/u;

function encodedPowerShell(script: string): string {
  const units = Uint16Array.from({ length: script.length }, (_, i) => script.charCodeAt(i));
  return `powershell -NoProfile -EncodedCommand ${uint8ArrayToBase64(new Uint8Array(units.buffer))}`;
}

/**
 * It must run in both cmd and PowerShell 5, which share no way to join two commands. So it is two lines, with `pushd`,
 * which also changes the drive. They quote differently too, so a folder with special characters is encoded instead.
 */
function commandInWindows(folder: string, words: readonly string[], text: string): string {
  // An agent may be a batch file, for which no quoting is safe. Its own ids have only these characters.
  const command = words.map((word) => word.replace(/[^\w-]/g, "_")).join(" ");
  if (!SPECIAL_IN_WINDOWS.test(folder + text)) return `pushd "${folder}"\r\n${command}${text && ` "${text}"`}`;
  const literal = (word: string): string => `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;
  return encodedPowerShell(
    `Set-Location -LiteralPath ${literal(folder)} -ErrorAction Stop; ${command}${text && ` ${literal(text)}`}`,
  );
}

/**
 * Runs the command in a folder. The folder's path shows which system it is for. `text` is a last argument that Keptlog
 * wrote, and must not come from a transcript.
 */
export function commandIn(folder: string, words: readonly string[], text = ""): string {
  if (isWindowsPath(folder)) return commandInWindows(withoutLongPathPrefix(folder), words, text);
  const command = [...words, ...(text ? [text] : [])].map(quotedForPosix).join(" ");
  return folder ? `cd ${quotedForPosix(folder.replace(/^-/, "./-"))} && ${command}` : command;
}

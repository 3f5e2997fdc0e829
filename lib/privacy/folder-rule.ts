// Parses a line of "Projects kept local" or "Projects to send", in the forms that people type.

import { normaliseFolder } from "../transcript/project";

export interface FolderRule {
  /** Normalised by `normaliseFolder`. */
  path: string;
  /** If false, the rule matches these folder names at any depth. */
  absolute: boolean;
}

/** The home folder's prefixes are dropped, because a browser cannot know where it is. */
const HOME = /^(?:~\w*|\$HOME|\$\{HOME\}|%USERPROFILE%|\.)(?=[\\/]|$)/i;

function bare(typed: string): string {
  const unquoted = typed.trim().replace(/^["'“‘`](.*)["'”’`]$/, "$1");
  return unquoted.replace(/(?:[\\/]\*{1,2})+[\\/]?$/, "/");
}

export function folderRule(typed: string): FolderRule {
  const text = bare(typed);
  const absolute = /^(?:[\\/]|[a-z]:(?:[\\/]|$))/i.test(text);
  return { path: normaliseFolder(absolute ? text : `/${text.replace(HOME, "")}`), absolute };
}

/** Why a rule is invalid, to complete the sentence "This rule …". Undefined if it is valid. */
export function folderProblem(typed: string): string | undefined {
  const text = bare(typed).replace(HOME, "");
  if (/^[a-z][\w+.-]+:\/\/|^\w+@[\w.-]+:/i.test(text)) return "is an address. Write the project's folder";
  if (text.includes("*"))
    return "has a * that does not stand for a folder's contents. Write each folder on its own line";
  if (/(?:^|[\\/])\.\.?(?:[\\/]|$)/.test(text)) return "has . or .. in it. Write the folder's whole path";
  if (/^(?:\$[\w{]|%\w+%)/.test(text)) return "starts with a variable. Write the folder's whole path";
  return /^["'“‘`]|^$/.test(bare(typed)) ? "has a stray quotation mark" : undefined;
}

/** A chosen project must be an absolute path, because a name that matches anywhere could send more than was meant. */
export const chosenProblem = (typed: string): string | undefined =>
  folderProblem(typed) ??
  (folderRule(typed).absolute ? undefined : "is not a whole path. Pick the project, or write one");

// The fields of a message that filter keys test. The index has each value as a term, so a key reads no message.

import { toComparable } from "../query/syntax";
import type { Config } from "../settings/settings";
import { isFork, type Session, titleOf } from "../transcript/session";
import type { DocFields } from "./doc";
import { camelCasePartsOf, termsOf, tokensOf } from "./index/tokens";

const namesOfTrue = (tests: Record<string, unknown>): string[] => Object.keys(tests).filter((name) => tests[name]);

export const FIELDS = {
  role: ({ role }) => [role === "user" ? "user" : "assistant"],
  is: ({ failed }) => (failed ? ["error"] : []),
  has: (head) =>
    namesOfTrue({ prompt: head.isPrompt, edit: head.changed.length, "failed-command": head.failedCommands }),
  within: ({ isCopy }, { parentId, about }) =>
    namesOfTrue({ subagent: parentId, copy: isCopy, program: about?.byProgram }),
  tools: ({ tools }) => (tools ? [tools] : []),
  failedTool: ({ failedTools }) => failedTools,
  failedCommands: ({ failedCommands }) => (failedCommands > 0 ? [String(failedCommands)] : []),
  model: ({ model }) => (model ? [model] : []),
  format: ({ format }) => [format],
  file: ({ files }) => files,
  changed: ({ changed }) => changed,
  named: ({ named }) => named,
  commit: ({ commits }) => commits,
  /** The project's name is not stored, because it changes with what is known of other folders. */
  location: (_, { about, directory }) => [JSON.stringify([about?.projectId ?? "", directory])],
  branch: (_, { about }) => (about?.branch ? [about.branch] : []),
  session: (_, session) => [`${session.id} ${titleOf(session)}`],
} satisfies Record<string, (head: DocFields, session: Session) => string[]>;

export type Field = keyof typeof FIELDS;

/** Selects some of the values of a field. */
export interface FieldFilter {
  field: Field;
  accepts(value: string, config: Config): boolean;
}

/** Sorts before the terms of the text. */
export const fieldPrefix = (field: Field | "title"): string => `!${field}:`;

const FIELD_NAMES = Object.keys(FIELDS) as Field[];

export const fieldTermsOf = (head: DocFields, session: Session): string[] =>
  FIELD_NAMES.flatMap((field) => FIELDS[field](head, session).map((value) => fieldPrefix(field) + value));

/**
 * The words of a session's title belong to its first prompt. They are left out if the title is only the start of that
 * prompt, or a fork has it from its origin.
 */
export function titleTermsOf({ id }: DocFields, session: Session): string[] {
  if (session.opening?.id !== id || titleOf(session) === session.opening.preview) return [];
  if (isFork(session) && !session.name) return [];
  return tokensOf(titleOf(session))
    .flatMap((token) => [...termsOf(toComparable(token)), ...camelCasePartsOf(token)])
    .map((term) => fieldPrefix("title") + term);
}

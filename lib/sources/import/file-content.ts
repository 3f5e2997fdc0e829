// The text of a file to import. Its JSON is parsed only once, however many sources examine it.
import * as v from "valibot";
import { errorMessage } from "../../connection/failure";
import { endOfValue, parseJson } from "../parse-json";

export interface FileContent {
  text: string;
  /**
   * Removes and returns the JSON values that `isOwn` accepts, so that no other source sees them. Throws `BrokenJson`.
   */
  takeJson(isOwn: (value: unknown) => boolean): unknown[];
}

/** The file may still be valid in a format that is not plain JSON. */
export class BrokenJson extends Error {}

/**
 * Finds every JSON value in a text. An agent may print a line before its JSON, a shell may add one after, and `>>`
 * concatenates exports.
 */
function jsonIn(text: string): unknown[] {
  const opening = /(?:\[\s*)?\{\s*"/g;
  const values: unknown[] = [];
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = endOfValue(text, found.index);
    if (!end) throw new BrokenJson("The file is cut short, as happens when an export goes through a pipe.");
    try {
      values.push(parseJson(text.slice(found.index, end)));
    } catch (error) {
      throw new BrokenJson(`The file's JSON is damaged (${errorMessage(error)}).`);
    }
    opening.lastIndex = end;
  }
  return values;
}

export function fileContent(text: string): FileContent {
  let left: unknown[] | undefined;
  return {
    text,
    takeJson(isOwn) {
      const values = left ?? jsonIn(text);
      left = values.filter((value) => !isOwn(value));
      return values.filter(isOwn);
    },
  };
}

/** Validates a value, or throws an error that names the invalid field of `what`. */
export function parseOrExplain<T>(schema: v.GenericSchema<unknown, T>, value: unknown, what: string): T {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const path = v.getDotPath(issue);
  if (!path) throw new Error(`${what} is not an object.`);
  throw new Error(`${what} has ${issue.input === undefined ? "no" : "an invalid"} “${path}”.`);
}

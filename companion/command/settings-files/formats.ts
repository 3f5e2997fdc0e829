// The kinds of file that the setup can change.

import { extname } from "node:path";
import type { Edit, Wanted } from "./edits";
import * as json from "./edits";
import * as toml from "./toml-tables";

export interface Format {
  /** Stands for a file that does not exist. */
  empty: string;
  /** Throws an error that completes "Did not change the file: …". */
  editsFor(text: string, wanted: Wanted[]): Edit[];
  withEdits(text: string, edits: Edit[]): string;
  withoutEdits(text: string, edits: Edit[]): string;
  describeEdits(edits: Edit[], direction: "apply" | "undo"): string[];
}

/** A file that is all Keptlog's. Its one value, at the empty path, is its text. */
const wholeFile: Format = {
  empty: "",
  editsFor: (text, wanted) =>
    wanted.flatMap(({ path, value }) => (value === text ? [] : { path, before: text, after: String(value).trimEnd() })),
  withEdits: (text, [edit]) => (edit ? `${edit.after}\n` : text),
  withoutEdits: (text, edits) =>
    edits.reduceRight((edited, { before = "", after }) => (edited.trimEnd() === after ? before : edited), text),
  describeEdits: toml.describeEdits,
};

export const JSON_FORMAT: Format = { empty: "{}\n", ...json };

const BY_EXTENSION: Record<string, Format> = { ".toml": { empty: "", ...toml }, ".js": wholeFile };

export const formatOf = (file: string): Format => BY_EXTENSION[extname(file)] ?? JSON_FORMAT;

// Reads a file to import, detecting its format from its content.

import { SOURCES } from "../registry";
import type { FileSession, Source } from "../source";
import { BrokenJson, fileContent } from "./file-content";

/** The text must fit in one string, which Chromium limits to a little over 512 MB. */
export const FILE_LIMIT = 300_000_000;

/** The oldest format is the hardest to recognise, so it is tried last. */
const newestFirst = (): Source[] => SOURCES.toReversed();

const ofEverySource = (say: (source: Source) => string | undefined, between: string): string =>
  [...new Set(newestFirst().map(say).filter(Boolean))].join(between);

/** Checked first, because the JSON of the tool calls in such a file would look like a damaged export. */
function refuseLookalike(start: string): void {
  for (const { lookalike } of SOURCES.map(({ files }) => files)) {
    const found = lookalike && start.match(lookalike.start);
    if (!found) continue;
    const commands = ofEverySource(({ files }) => (files.lookalike === lookalike ? files.command : ""), ", or ");
    const remedy = commands.replaceAll("SESSION", found.groups?.id ?? "SESSION");
    throw new Error(`This is ${lookalike.what}. Import the session's JSON instead: ${remedy}`);
  }
}

/** Throws if the start of a file shows that it is binary. */
export function refuseBinary(start: string): void {
  if (start.slice(0, 1000).includes("\0"))
    throw new Error(
      "The file is not text in UTF-8, or in UTF-16 with a byte-order mark. Unpack it if it is an archive, or save it as UTF-8.",
    );
}

/** Rejects with an error that names the cause, unless the whole file is valid. */
export async function readSessionFile(text: string): Promise<FileSession[]> {
  const remedy = `Export it again straight to a file, with no pipe: ${ofEverySource(({ files }) => files.command, ", or ")}`;
  if (!text.trim()) throw new Error(`The file is empty. ${remedy}`);
  refuseLookalike(text.slice(0, 1000));
  const content = fileContent(text);
  let sessions: FileSession[] = [];
  let broken: BrokenJson | undefined;
  for (const source of newestFirst()) {
    const files = await source.files.load();
    try {
      sessions = [...files.read(content), ...sessions];
    } catch (error) {
      if (!(error instanceof BrokenJson)) throw error;
      broken = error;
    }
  }
  if (sessions.length > 0) return sessions;
  if (broken) throw new Error(`${broken.message} ${remedy}`);
  const agents = ofEverySource(({ agent, files }) => files.contents && agent, " or ");
  const others = ofEverySource(({ agent, jsonl }) => jsonl && agent, " or ");
  throw new Error(
    `This is not an ${agents} export: it has no ${ofEverySource(({ files }) => files.contents, ", and no ")}. Nor is it a transcript of ${others}.`,
  );
}

// A file to import, whose format is told by its content.
import { SOURCES } from "./registry";
import type { FileSession, Source } from "./source";

/** Its text must fit in one string, which Chromium ends a little above 512 MB. */
export const FILE_LIMIT = 300_000_000;

const ofEverySource = (say: (source: Source) => string, between: string): string =>
  [...new Set(SOURCES.map(say))].join(between);

/** Rejects with an error that names the cause, unless all of the file is good. */
export async function readSessionFile(text: string): Promise<FileSession[]> {
  if (!text.trim()) throw new Error(`The file is empty. ${ofEverySource(({ files }) => files.cure, " ")}`);
  if (text.slice(0, 1000).includes("\0"))
    throw new Error(
      "The file is not text in UTF-8, or in UTF-16 with a byte-order mark. Unpack it if it is an archive, or save it as UTF-8. A backup is restored in the settings.",
    );
  // What one source takes for a damaged file of its own may be a good one of another's.
  let damage: unknown;
  for (const source of SOURCES) {
    const files = await source.files.load();
    try {
      const sessions = files.read(text);
      if (sessions.length > 0) return sessions;
    } catch (error) {
      damage ??= error;
    }
  }
  const agents = ofEverySource(({ agent }) => agent, " or ");
  throw (
    damage ??
    new Error(
      `This is not an ${agents} export: it has no ${ofEverySource(({ files }) => files.contents, ", and no ")}.`,
    )
  );
}

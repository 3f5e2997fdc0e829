// How far one of the companion's files has been read.

import type { FileOffset } from "../../sources/jsonl/companion-protocol";
import type { ReaderState } from "../../sources/jsonl/parser";
import type { SessionId } from "../../transcript/ids";

export interface FileCursor {
  /** The file's format and path. A file that has moved is read again from its start, which adds no duplicates. */
  key: string;
  /** Indexed. The key plus the file's version stamp, if the file was read to its end. */
  seen?: string;
  resume: FileOffset;
  bookmark?: ReaderState;
  /** The sessions that have messages in the file. */
  sessionIds: SessionId[];
  /**
   * Indexed. Sessions that the file mentions but that were not stored at the time. The file is read again once one of
   * them is stored.
   */
  awaited: SessionId[];
}

// One of the memory server's files for a session, saved locally before the session was withdrawn.

import type { SessionId } from "../../transcript/ids";

export interface SavedServerFile {
  sessionId: SessionId;
  /** The id of the withdrawal that the file was saved for. */
  withdrawal: string;
  /** The path starts with the name of the file's memory session. */
  path: string;
  at: number;
  text: string;
  /** The ids of the rows in the file. */
  rowIds: string[];
}

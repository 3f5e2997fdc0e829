// The interface for reading and changing a memory server's memories.

export interface ListedMemory {
  uri: string;
  /** By the server's clock. */
  changedAt: number;
  /** Changes with any change to the memory after this listing. */
  stamp: string;
}

/** `text` followed by `trailer` is the memory as the server stores it. */
export interface MemoryBody {
  text: string;
  /** The server's own metadata. */
  trailer: string;
}

export interface Memories {
  /** Lists the user's memories and those of every project, without their text. */
  list(): Promise<ListedMemory[]>;
  /** Undefined only if the memory certainly does not exist. */
  read(uri: string): Promise<MemoryBody | undefined>;
  /** Resolves with false, and writes nothing, if the memory no longer equals `before`. */
  correct(uri: string, before: MemoryBody, text: string): Promise<boolean>;
  /** Safe to repeat. */
  forget(uri: string): Promise<void>;
  /** Overwrites the memory if it exists. */
  putBack(uri: string, body: MemoryBody): Promise<void>;
}

/** The parts of a memory's URI. */
export interface MemoryPlace {
  /** The project's name on the server. Absent for a memory about the user. */
  peer?: string;
  /** Such as "preferences". */
  kind: string;
  name: string;
  /** A recall can refer to a folder, meaning the folder's summary. */
  isFolder: boolean;
  /** When an agent should be given a memory of this kind. */
  use: "always" | "when relevant" | "never";
}

/** One memory that a plugin added to a prompt. */
export interface Recalled {
  uri: string;
  text: string;
}

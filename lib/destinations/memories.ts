// What a memory server has learnt, as far as Keptlog reads and changes it.

export interface ListedMemory {
  uri: string;
  /** By the server's clock. */
  changedAt: number;
  /** Differs after any change that follows the listing. */
  stamp: string;
}

/** The two, joined, are the memory as the server stores it. */
export interface MemoryBody {
  text: string;
  /** The server's own notes on it. */
  trailer: string;
}

export interface Memories {
  /** Those of the user and of every project. It reads no body. */
  list(): Promise<ListedMemory[]>;
  /** Undefined only if it is surely not there. */
  read(uri: string): Promise<MemoryBody | undefined>;
  /** Resolves with false, and writes nothing, if it is no longer as `before`. */
  correct(uri: string, before: MemoryBody, text: string): Promise<boolean>;
  /** Safe to repeat. */
  forget(uri: string): Promise<void>;
  /** Overwrites one that exists. */
  putBack(uri: string, body: MemoryBody): Promise<void>;
}

/** What a memory's address tells. */
export interface MemoryPlace {
  /** The name of its project on the server. Absent for one of the user's own. */
  peer?: string;
  /** Such as "preferences". */
  kind: string;
  name: string;
  /** A recall can name a folder, for its summary. */
  isFolder: boolean;
}

/** One item of what a plugin added to a prompt. */
export interface Recalled {
  uri: string;
  text: string;
}

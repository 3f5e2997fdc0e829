// Separate from `messages.ts`, because importing that would add every interpreter to the popup's bundle.

import type { Message } from "../../transcript/message";
import type { Database } from "./database";

export const unfinishedMessages = (db: Database): Promise<Message[]> =>
  db.messages.where("unfinished").equals(1).toArray();

// Apart from `messages.ts`, which would bring every interpreter into the popup.

import type { Message } from "../transcript/records";
import type { Database } from "./database";

export const unfinishedMessages = (db: Database): Promise<Message[]> =>
  db.messages.where("unfinished").equals(1).toArray();

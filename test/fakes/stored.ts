// Everything that a database holds, whether as rows or in blocks.
import { decodeBody, linesIn, messagesIn } from "../../lib/store/blocks/encoding.ts";
import type { BodyBlock, MessageBlock } from "../../lib/store/blocks/rows.ts";
import type { Database } from "../../lib/store/core/database.ts";
import { messageIdsOf, messagesOf } from "../../lib/store/core/message-ranges.ts";
import { storedMessages } from "../../lib/store/core/messages.ts";
import { allSessionIds } from "../../lib/store/core/sessions.ts";
import type { SessionId } from "../../lib/transcript/ids.ts";
import type { MessageBody } from "../../lib/transcript/message.ts";

const ofEverySession = async <T>(db: Database, read: (id: SessionId) => Promise<T[]>) =>
  (await Promise.all((await allSessionIds(db)).map(read))).flat();

/** The bodies in these blocks, as they would be stored in rows. */
export const bodiesIn = (messageBlocks: MessageBlock[], bodyBlocks: BodyBlock[]): MessageBody[] =>
  bodyBlocks.flatMap((block) => {
    const messages = messagesIn(messageBlocks.find(({ id }) => id === block.id));
    const { sessionId } = block;
    return linesIn(block).map((line, i) => ({ sessionId, messageId: messages[i]?.id ?? "", ...decodeBody(line) }));
  });

export const allMessages = (db: Database) => ofEverySession(db, (id) => messagesOf(db, id));

export const allWithBodies = (db: Database) =>
  ofEverySession(db, async (id) => storedMessages(db, id, await messageIdsOf(db, id)));

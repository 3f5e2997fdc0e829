// If the user accepts the messages that a memory plugin has already put on the server, the matching content counts as
// delivered. Text that the plugin truncated, or a tool call that it omitted, is still sent.

import type { Destination, FullRow } from "../destinations/destination";
import { plural } from "../format/plural";
import { sendableParts } from "../privacy/sendable";
import { interpret } from "../sources/registry";
import { storedPagesOf } from "../store/core/message-ranges";
import { type Proof, saveReadBack } from "../store/delivery/receipts";
import { callsIn } from "../transcript/blocks";
import type { FullMessage } from "../transcript/message";
import type { DeliveryContext } from "./context";
import { foreignRowKey, type Link } from "./model/link";
import type { HasTextHash } from "./model/match-rows";
import { hashMessageText, pairInOrder } from "./model/match-rows";

type RowLocation = Pick<Proof, "mark" | "memoryId" | "archive">;
type ForeignRow = RowLocation & Pick<FullRow, "role" | "contents">;

async function readForeignRows(server: Destination, link: Link): Promise<ForeignRow[]> {
  const rows: ForeignRow[] = [];
  for (const memory of [...link.earlier, link.memory]) {
    for (const { number, rows: archived } of (await server.read(memory, 0))?.archives ?? []) {
      const all = archived.some((row) => !row.messageId) ? await server.contents(memory, number) : [];
      for (const { rowId, role, contents } of all.filter((row) => !row.messageId))
        rows.push({ role, contents, mark: foreignRowKey(rowId), memoryId: memory.id, archive: number });
    }
  }
  return rows;
}

/** The parts of one message that a matching foreign row would prove. */
interface ProvableParts {
  messageId: string;
  digests: string[];
}

interface Candidates {
  /** Each message's texts joined together, and each text separately, because plugins write either form. */
  texts: [whole: (ProvableParts & HasTextHash)[], single: (ProvableParts & HasTextHash)[]];
  calls: (ProvableParts & { callIds: string[] })[];
  provenDigests: Set<string>;
  usedPartKeys: Set<string>;
}

function addCandidates({ texts: [whole, single], calls }: Candidates, { message, blocks }: FullMessage): void {
  const [messageId, role] = [message.id, message.about?.role ?? "other"];
  const parts = sendableParts(blocks, role);
  const texts = parts.flatMap(({ content, digest }) => (content.type === "text" ? { text: content.text, digest } : []));
  const wanted = (some: typeof texts): (ProvableParts & HasTextHash)[] => {
    const textHash = hashMessageText(
      role,
      some.map(({ text }) => text),
    );
    return textHash ? [{ textHash, messageId, digests: some.map(({ digest }) => digest) }] : [];
  };
  whole.push(...wanted(texts));
  single.push(...texts.flatMap((text) => wanted([text])));
  for (const { partId, digest } of parts) {
    const [call] = callsIn(blocks.filter(({ id }) => id === partId));
    // A plugin records the call that ran a script, and not the calls that the script made.
    if (call) calls.push({ messageId, digests: [digest], callIds: [call.callId, call.scriptCallId ?? ""] });
  }
}

async function candidatesIn(
  { db }: DeliveryContext,
  { sessionId, destination, matchUpTo = 0 }: Link,
): Promise<Candidates> {
  const candidates: Candidates = { texts: [[], []], calls: [], provenDigests: new Set(), usedPartKeys: new Set() };
  for await (const page of storedPagesOf(db, sessionId)) {
    for (const stored of page) {
      const { about, unfinished, created, receipts } = stored.message;
      if (!about || unfinished || created > matchUpTo) continue;
      addCandidates(candidates, interpret(stored));
      for (const { digest, mark: partKey } of receipts[destination]?.parts ?? []) {
        candidates.provenDigests.add(digest);
        candidates.usedPartKeys.add(partKey);
      }
    }
  }
  return candidates;
}

/** Texts are matched in order, and each row's text only once. A tool call has an id, so it matches in any row. */
function proofsIn(rows: ForeignRow[], { texts, calls, provenDigests, usedPartKeys }: Candidates): Proof[] {
  const proofs: Proof[] = [];
  function prove({ mark: partKey, memoryId, archive }: RowLocation, { messageId, digests }: ProvableParts): void {
    for (const digest of digests.filter((one) => !provenDigests.has(one))) {
      proofs.push({ mark: partKey, memoryId, archive, messageId, digest });
      provenDigests.add(digest);
    }
  }
  const rowsWithText = rows.flatMap((row) => {
    const textHash = hashMessageText(
      row.role,
      row.contents.flatMap((content) => (content.type === "text" ? content.text : [])),
    );
    return textHash ? { ...row, textHash } : [];
  });
  for (const wanted of texts) {
    for (const [row, text] of pairInOrder(rowsWithText, wanted)) {
      if (!usedPartKeys.has(row.mark)) prove(row, text);
      usedPartKeys.add(row.mark);
    }
  }
  const byCall = new Map(
    rows.flatMap((row) =>
      row.contents.flatMap((content) => (content.type === "tool" && content.callId ? [[content.callId, row]] : [])),
    ),
  );
  for (const call of calls) {
    const row = call.callIds.map((id) => byCall.get(id)).find(Boolean);
    if (row) prove(row, call);
  }
  return proofs;
}

export async function adoptForeignRows(ctx: DeliveryContext, server: Destination, link: Link): Promise<void> {
  const rows = await readForeignRows(server, link);
  const proofs = proofsIn(rows, await candidatesIn(ctx, link));
  await saveReadBack(ctx.db, { link, proofs, commits: [], matched: link.matchUpTo }, ctx.now());
  const found = plural(new Set(proofs.map((proof) => proof.messageId)).size, "message");
  const message = `Found ${found} among the ${plural(rows.length, "row")} that something else wrote to ${link.memory.id}`;
  ctx.log({ code: "session.adopted", sessionId: link.sessionId, message });
}

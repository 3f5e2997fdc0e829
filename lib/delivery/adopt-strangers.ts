// Takes the rows that a memory plugin wrote as proof of the messages that they hold, once the user has accepted them.
// Only what is found counts: text that the plugin cut short, or a tool call that it left out, is still sent.

import { type Link, markOfStranger } from "../alignment/link";
import type { Said } from "../alignment/match-rows";
import { hashOfSaid, pairInOrder } from "../alignment/match-rows";
import type { Destination, FullRow } from "../destinations/destination";
import { plural } from "../format/plural";
import { sendableParts } from "../privacy/sendable";
import { interpret } from "../sources/registry";
import { type Proof, writeFindings } from "../store/receipts";
import { storedPagesOf } from "../store/window";
import { callsIn } from "../transcript/blocks";
import type { FullMessage } from "../transcript/records";
import type { DeliveryContext } from "./context";

type Place = Pick<Proof, "mark" | "memoryId" | "archive">;
type Row = Place & Pick<FullRow, "role" | "contents">;

async function strangersIn(server: Destination, link: Link): Promise<Row[]> {
  const rows: Row[] = [];
  for (const memory of [...link.earlier, link.memory]) {
    for (const { number, rows: held } of (await server.read(memory, 0))?.archives ?? []) {
      const all = held.some((row) => !row.messageId) ? await server.contents(memory, number) : [];
      for (const { rowId, role, contents } of all.filter((row) => !row.messageId))
        rows.push({ role, contents, mark: markOfStranger(rowId), memoryId: memory.id, archive: number });
    }
  }
  return rows;
}

/** The parts of one message that a row with this text, or with one of these calls, would prove. */
interface Wanted {
  messageId: string;
  digests: string[];
}

interface Candidates {
  /** Each message's texts together, and each by itself: a plugin writes them in either way. */
  texts: [whole: (Wanted & Said)[], single: (Wanted & Said)[]];
  calls: (Wanted & { callIds: string[] })[];
  provenDigests: Set<string>;
  usedMarks: Set<string>;
}

function addCandidates({ texts: [whole, single], calls }: Candidates, { message, blocks }: FullMessage): void {
  const [messageId, role] = [message.id, message.about?.role ?? "other"];
  const parts = sendableParts(blocks, role);
  const texts = parts.flatMap(({ content, digest }) => (content.type === "text" ? { text: content.text, digest } : []));
  const wanted = (some: typeof texts): (Wanted & Said)[] => {
    const said = hashOfSaid(
      role,
      some.map(({ text }) => text),
    );
    return said ? [{ said, messageId, digests: some.map(({ digest }) => digest) }] : [];
  };
  whole.push(...wanted(texts));
  single.push(...texts.flatMap((text) => wanted([text])));
  for (const { partId, digest } of parts) {
    const [call] = callsIn(blocks.filter(({ id }) => id === partId));
    // A plugin knows a script by its own call, and not by the commands that it ran.
    if (call) calls.push({ messageId, digests: [digest], callIds: [call.callId, call.scriptCallId ?? ""] });
  }
}

async function candidatesIn(
  { db }: DeliveryContext,
  { sessionId, destination, matchUpTo = 0 }: Link,
): Promise<Candidates> {
  const candidates: Candidates = { texts: [[], []], calls: [], provenDigests: new Set(), usedMarks: new Set() };
  for await (const page of storedPagesOf(db, sessionId)) {
    for (const stored of page) {
      const { about, unfinished, created, receipts } = stored.message;
      if (!about || unfinished || created > matchUpTo) continue;
      addCandidates(candidates, interpret(stored));
      for (const { digest, mark } of receipts[destination]?.parts ?? []) {
        candidates.provenDigests.add(digest);
        candidates.usedMarks.add(mark);
      }
    }
  }
  return candidates;
}

/** Texts are paired in order, and each row's once. A call has an id, so it is found wherever the plugin put it. */
function proofsIn(rows: Row[], { texts, calls, provenDigests, usedMarks }: Candidates): Proof[] {
  const proofs: Proof[] = [];
  function prove({ mark, memoryId, archive }: Place, { messageId, digests }: Wanted): void {
    for (const digest of digests.filter((one) => !provenDigests.has(one))) {
      proofs.push({ mark, memoryId, archive, messageId, digest });
      provenDigests.add(digest);
    }
  }
  const saidRows = rows.flatMap((row) => {
    const said = hashOfSaid(
      row.role,
      row.contents.flatMap((content) => (content.type === "text" ? content.text : [])),
    );
    return said ? { ...row, said } : [];
  });
  for (const wanted of texts) {
    for (const [row, text] of pairInOrder(saidRows, wanted)) {
      if (!usedMarks.has(row.mark)) prove(row, text);
      usedMarks.add(row.mark);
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

export async function adoptStrangers(ctx: DeliveryContext, server: Destination, link: Link): Promise<void> {
  const rows = await strangersIn(server, link);
  const proofs = proofsIn(rows, await candidatesIn(ctx, link));
  await writeFindings(ctx.db, { link, proofs, commits: [], matched: link.matchUpTo }, ctx.now());
  const found = plural(new Set(proofs.map((proof) => proof.messageId)).size, "message");
  const message = `Found ${found} among the ${plural(rows.length, "row")} that something else wrote to ${link.memory.id}`;
  ctx.log({ code: "session.adopted", sessionId: link.sessionId, message });
}

// Takes the rows that a memory plugin wrote as proof of the messages that they hold, once the user has accepted them.
// Only what is found counts: text that the plugin cut short, or a tool call that it left out, is still sent.

import { type Link, markOfStranger } from "../alignment/link";
import { type Likeness, likenessOf, pairInOrder } from "../alignment/match-rows";
import type { Destination } from "../destinations/destination";
import { plural } from "../format/plural";
import { sendableParts } from "../privacy/sendable";
import { interpret } from "../sources/registry";
import { type Proof, writeFindings } from "../store/receipts";
import { storedPagesOf } from "../store/window";
import type { DeliveryContext } from "./context";

type Row = Likeness & Pick<Proof, "mark" | "memoryId" | "archive">;

interface Candidate extends Likeness {
  id: string;
  /** Those that have no receipt. A text has no `callId`. */
  unproven: { digest: string; callId?: string }[];
  provenBy: string[];
}

async function strangersIn(server: Destination, link: Link): Promise<Row[]> {
  const rows: Row[] = [];
  for (const memory of [...link.earlier, link.memory]) {
    for (const { number, rows: held } of (await server.read(memory, 0))?.archives ?? []) {
      const all = held.some((row) => !row.messageId) ? await server.contents(memory, number) : [];
      for (const { rowId, role, contents } of all.filter((row) => !row.messageId))
        rows.push({ ...likenessOf(role, contents), mark: markOfStranger(rowId), memoryId: memory.id, archive: number });
    }
  }
  return rows;
}

async function candidatesIn(
  { db }: DeliveryContext,
  { sessionId, destination, matchUpTo = 0 }: Link,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for await (const page of storedPagesOf(db, sessionId)) {
    for (const { message, blocks } of page.map((stored) => interpret(stored))) {
      if (!message.about || message.unfinished || message.created > matchUpTo) continue;
      const parts = sendableParts(blocks, message.about.role);
      const proven = message.receipts[destination]?.parts ?? [];
      candidates.push({
        ...likenessOf(
          message.about.role,
          parts.map((part) => part.content),
        ),
        id: message.id,
        unproven: parts
          .filter(({ digest }) => !proven.some((part) => part.digest === digest))
          .map(({ digest, content }) => ({ digest, callId: content.type === "tool" ? content.callId : undefined })),
        provenBy: proven.map(({ mark }) => mark),
      });
    }
  }
  return candidates;
}

export async function adoptStrangers(ctx: DeliveryContext, server: Destination, link: Link): Promise<void> {
  const [rows, candidates] = [await strangersIn(server, link), await candidatesIn(ctx, link)];
  const used = new Set(candidates.flatMap(({ provenBy }) => provenBy));
  const proofs = pairInOrder(rows, candidates).flatMap(([{ said, callIds, ...row }, message]) =>
    message.unproven
      .filter(
        ({ callId }) =>
          !used.has(row.mark) && (callId === undefined ? said === message.said : callIds.includes(callId)),
      )
      .map(({ digest }) => ({ ...row, messageId: message.id, digest })),
  );
  await writeFindings(ctx.db, { link, proofs, commits: [], matched: link.matchUpTo }, ctx.now());
  const found = plural(new Set(proofs.map((proof) => proof.messageId)).size, "message");
  const message = `Found ${found} among the ${plural(rows.length, "row")} that something else wrote to ${link.memory.id}`;
  ctx.log({ code: "session.adopted", sessionId: link.sessionId, message });
}

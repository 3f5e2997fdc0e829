// Matches archived marks that this install did not just send against its messages as they are now.

import { type HeldMark, type Link, partIdOf } from "../alignment/link";
import type { Destination } from "../destinations/destination";
import type { Content, OutgoingPart } from "../destinations/outgoing";
import { outgoing } from "../privacy/outgoing";
import type { Sendable } from "../privacy/sendable";
import { fingerprint, sendableParts } from "../privacy/sendable";
import { isOfOtherCopy } from "../sources/registry";
import { fullMessages } from "../store/messages";
import type { Proof } from "../store/receipts";
import { slices } from "../store/slices";
import type { Block } from "../transcript/blocks";
import { addedIdOf, callsIn } from "../transcript/blocks";
import { agrees, masksIn } from "../transcript/markers";
import type { FullMessage, Message } from "../transcript/records";
import { withoutPrivate } from "../transcript/spans";
import type { DeliveryContext } from "./context";

/**
 * An upgrade of the agent gives a message's parts new ids, and joins or rewrites some. So the marks of its copy in another
 * format stand for all of it: each is paired with one of its digests, until both have all been used.
 */
function proofsByCopy({ format, digests }: Message, held: HeldMark[]): Proof[] {
  const marks = held.filter(({ mark }) => isOfOtherCopy(mark, format));
  return Array.from({ length: Math.max(marks.length, digests.length) }).flatMap((_, i) => {
    const [item, digest] = [marks[i % marks.length], digests[i % digests.length]];
    return item && digest ? { ...item, digest } : [];
  });
}

/** Whether an archived part is this one, under whatever rules it was sent. An install that heard more of an answer may have sent more. */
function isSamePart(held: Content, whole: Content, interrupted: boolean): boolean {
  if (held.type === "text" && whole.type === "text")
    return agrees(held.text, whole.text) || (interrupted && held.text.startsWith(whole.text));
  if (held.type !== "tool" || whole.type !== "tool") return false;
  const isSameCall = held.callId === whole.callId && held.status === whole.status;
  return isSameCall && (held.output === "" || agrees(held.output, withoutPrivate(whole.output)));
}

/** An earlier release also sent what the agent had put around a prompt, or after a tool's output. */
function isEarlierForm(held: Content, { partId, content }: Sendable, blocks: readonly Block[]): boolean {
  const added = blocks.find(({ id }) => id === addedIdOf(partId));
  if (held.type === "text")
    return (
      content.type === "text" &&
      added?.type === "text" &&
      agrees(held.text.replace(/\s/g, ""), (added.text + content.text).replace(/\s/g, ""))
    );
  const [call] = callsIn(blocks.filter(({ id }) => id === partId));
  return content.type === "tool" && !!call && isSamePart(held, { ...content, output: call.output }, false);
}

/** Gives what a mark stands for. Marks come in the order of their archives, so only the last archive read is kept. */
function createLookUp(server: Destination, link: Link): (item: HeldMark) => Promise<Content | undefined> {
  let last: { key: string; contents: Map<string | undefined, Content> } | undefined;
  return async ({ memoryId, archive, mark }) => {
    const key = `${memoryId}/${archive}`;
    const memory = [...link.earlier, link.memory].find(({ id }) => id === memoryId);
    if (memory && last?.key !== key) {
      const rows = await server.contents(memory, archive);
      last = {
        key,
        contents: new Map(rows.flatMap((row) => row.contents.map((content, i) => [row.marks[i], content]))),
      };
    }
    return last?.contents.get(mark);
  };
}

export async function claim(ctx: DeliveryContext, server: Destination, link: Link, held: HeldMark[]): Promise<Proof[]> {
  const byMessage = new Map<string, HeldMark[]>();
  for (const item of held) byMessage.set(item.messageId, [...(byMessage.get(item.messageId) ?? []), item]);
  const lookUp = createLookUp(server, link);

  async function proofByText({ message, blocks }: FullMessage, item: HeldMark): Promise<Proof[]> {
    const part = sendableParts(blocks, message.about?.role ?? "other").find(
      ({ partId }) => partId === partIdOf(item.mark),
    );
    const content = part && (await lookUp(item));
    const isSame = (form: Content): boolean => !!content && isSamePart(content, form, !!message.interrupted);
    if (!part || !content || !(isSame(part.content) || isEarlierForm(content, part, blocks))) return [];
    const masked = masksIn(fingerprint(content));
    return [{ ...item, digest: part.digest, leftOut: masked > 0 ? { masked, cut: 0 } : undefined }];
  }

  const proofs: Proof[] = [];
  for (const ids of slices([...byMessage.keys()], 100)) {
    const masker = await ctx.masker();
    for (const full of await fullMessages(ctx.db, link.sessionId, ids)) {
      if (full.message.unfinished) continue;
      const items = byMessage.get(full.message.id) ?? [];
      proofs.push(...proofsByCopy(full.message, items));
      const forms = [true, false].flatMap((withOutput): OutgoingPart[] => outgoing(full, masker, withOutput).parts);
      for (const item of items) {
        const form = forms.find(({ mark }) => mark === item.mark);
        proofs.push(
          ...(form ? [{ ...item, digest: form.digest, leftOut: form.leftOut }] : await proofByText(full, item)),
        );
      }
    }
  }
  return proofs;
}

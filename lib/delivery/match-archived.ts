// Finds which of our messages are proven by archived parts that this install did not just send, such as another
// install's.

import type { Destination } from "../destinations/destination";
import type { Content, OutgoingPart } from "../destinations/outgoing";
import { toOutgoingMessage } from "../privacy/outgoing";
import type { SendablePart } from "../privacy/sendable";
import { fingerprint, sendableParts } from "../privacy/sendable";
import { isOfOtherFormat } from "../sources/registry";
import { inBatches } from "../store/core/batches";
import { fullMessages } from "../store/core/messages";
import type { Proof } from "../store/delivery/receipts";
import type { Block } from "../transcript/blocks";
import { addedBlockId, callsIn } from "../transcript/blocks";
import type { FullMessage, Message } from "../transcript/message";
import { countMasks, matchesWithOmissions } from "../transcript/placeholders";
import { withoutPrivate } from "../transcript/tagged-spans";
import type { DeliveryContext } from "./context";
import { type ArchivedPart, type Link, partIdOf } from "./model/link";

/**
 * An agent's upgrade gives a message's parts new ids, and joins or rewrites some. So the archived parts of the message
 * in its other format prove all of it: they are paired with its hashes until every one of both is used.
 */
function proofsFromOtherFormat({ format, digests }: Message, archived: ArchivedPart[]): Proof[] {
  const partKeys = archived.filter(({ mark: partKey }) => isOfOtherFormat(partKey, format));
  return Array.from({ length: Math.max(partKeys.length, digests.length) }).flatMap((_, i) => {
    const [item, digest] = [partKeys[i % partKeys.length], digests[i % digests.length]];
    return item && digest ? { ...item, digest } : [];
  });
}

/**
 * Whether an archived part equals ours, whichever masking rules it was sent with. For an interrupted answer, another
 * install may have received and sent more text.
 */
function isSamePart(archived: Content, whole: Content, interrupted: boolean): boolean {
  if (archived.type === "text" && whole.type === "text")
    return matchesWithOmissions(archived.text, whole.text) || (interrupted && archived.text.startsWith(whole.text));
  if (archived.type !== "tool" || whole.type !== "tool") return false;
  const isSameCall = archived.callId === whole.callId && archived.status === whole.status;
  return isSameCall && (archived.output === "" || matchesWithOmissions(archived.output, withoutPrivate(whole.output)));
}

/** Earlier releases also sent the text that the agent put around a prompt, or after a tool's output. */
function isEarlierForm(archived: Content, { partId, content }: SendablePart, blocks: readonly Block[]): boolean {
  const added = blocks.find(({ id }) => id === addedBlockId(partId));
  if (archived.type === "text")
    return (
      content.type === "text" &&
      added?.type === "text" &&
      matchesWithOmissions(archived.text.replace(/\s/g, ""), (added.text + content.text).replace(/\s/g, ""))
    );
  const [call] = callsIn(blocks.filter(({ id }) => id === partId));
  return content.type === "tool" && !!call && isSamePart(archived, { ...content, output: call.output }, false);
}

/**
 * Returns a function that fetches an archived part's content. Parts are looked up in archive order, so only the last
 * archive is cached.
 */
function createContentLookup(server: Destination, link: Link): (item: ArchivedPart) => Promise<Content | undefined> {
  let last: { key: string; contents: Map<string | undefined, Content> } | undefined;
  return async ({ memoryId, archive, mark: partKey }) => {
    const key = `${memoryId}/${archive}`;
    const memory = [...link.earlier, link.memory].find(({ id }) => id === memoryId);
    if (memory && last?.key !== key) {
      const rows = await server.contents(memory, archive);
      last = {
        key,
        contents: new Map(rows.flatMap((row) => row.contents.map((content, i) => [row.marks[i], content]))),
      };
    }
    return last?.contents.get(partKey);
  };
}

export async function matchArchivedParts(
  ctx: DeliveryContext,
  server: Destination,
  link: Link,
  archived: ArchivedPart[],
): Promise<Proof[]> {
  const byMessage = new Map<string, ArchivedPart[]>();
  for (const item of archived) byMessage.set(item.messageId, [...(byMessage.get(item.messageId) ?? []), item]);
  const lookUp = createContentLookup(server, link);

  async function proofByText({ message, blocks }: FullMessage, item: ArchivedPart): Promise<Proof[]> {
    const part = sendableParts(blocks, message.about?.role ?? "other").find(
      ({ partId }) => partId === partIdOf(item.mark),
    );
    const content = part && (await lookUp(item));
    const isSame = (form: Content): boolean => !!content && isSamePart(content, form, !!message.interrupted);
    if (!part || !content || !(isSame(part.content) || isEarlierForm(content, part, blocks))) return [];
    const masked = countMasks(fingerprint(content));
    return [{ ...item, digest: part.digest, leftOut: masked > 0 ? { masked, cut: 0 } : undefined }];
  }

  const proofs: Proof[] = [];
  for (const ids of inBatches([...byMessage.keys()], 100)) {
    const masker = await ctx.masker();
    for (const full of await fullMessages(ctx.db, link.sessionId, ids)) {
      if (full.message.unfinished) continue;
      const items = byMessage.get(full.message.id) ?? [];
      proofs.push(...proofsFromOtherFormat(full.message, items));
      const forms = [true, false].flatMap(
        (withOutput): OutgoingPart[] => toOutgoingMessage(full, masker, withOutput).parts,
      );
      for (const item of items) {
        const form = forms.find(({ mark: partKey }) => partKey === item.mark);
        proofs.push(
          ...(form ? [{ ...item, digest: form.digest, leftOut: form.leftOut }] : await proofByText(full, item)),
        );
      }
    }
  }
  return proofs;
}

import { MEMORY_SERVER } from "../../destinations/registry";
import { sendableParts } from "../../privacy/sendable";
import { isFileBased } from "../../sources/agents";
import type { ToolCall } from "../../transcript/blocks";
import { type Block, callsIn, speakerTextsIn } from "../../transcript/blocks";
import { briefInPrompt } from "../../transcript/brief-file";
import type { DraftEntry } from "../../transcript/draft-entry";
import { copyKeyOf } from "../../transcript/forks";
import { hash64 } from "../../transcript/hash";
import { isUpTo, laterOf, positionOf, toSessionId } from "../../transcript/ids";
import { moveStreamsIntoParts } from "../../transcript/merge";
import type { Message } from "../../transcript/message";
import { beginsTurn, isVisible } from "../../transcript/message";
import { blocksOf } from "../../transcript/parts";
import { isCopy, noteMovedFrom, noteWrapper, type Session } from "../../transcript/session";
import { wrapperOf } from "../../transcript/wrappers";
import { keepEarlierDelivery } from "../migrations/format-6/earlier-delivery";
import { updateFirstPrompt } from "./first-prompt";

const PREVIEW_LENGTH = 140;
const firstLine = (text: string): string => text.trimStart().slice(0, PREVIEW_LENGTH).split("\n")[0] ?? "";

/** The approximate size of a message's row and of each part, without their text. */
const OVERHEAD_BYTES = { message: 800, part: 250 };

function failureOf({ about }: Message, blocks: Block[]): string | undefined {
  const error = about?.error;
  if (error && !error.aborted) return firstLine(error.message) || error.name;
  const failed = callsIn(blocks).find((call) => call.failure ?? call.hiddenFailure);
  return failed && firstLine(`${failed.name}: ${failed.failure ?? failed.hiddenFailure}`);
}

function isBeingWritten({ about }: Message, blocks: Block[]): boolean {
  if (!about?.whole) return true;
  const current = blocks.filter((block) => !block.removed && !block.abandoned);
  return about.role === "assistant" && callsIn(current).some((call) => call.outcome === "waiting");
}

/** The preview of a prompt that has no text. */
function fallbackPreviewOf(block: Block): string[] {
  if (block.type === "delegation") return [block.title ?? block.text];
  if (block.type === "text") return block.title ? [block.title] : [];
  return block.type === "attachment" ? [block.name ?? "An attachment"] : [];
}

function lengthOf(block: Block): number {
  if (block.type === "tool")
    return block.call.attachments.reduce((sum, { url }) => sum + url.length, block.call.output.length);
  if (block.type === "attachment") return block.url.length;
  return "text" in block ? block.text.length : 0;
}

/** Long enough to tell two texts apart, and short enough to survive an importer that truncates long texts. */
const HASHED_LENGTH = 400;

/** A plan is not sent, but it is the only text that identifies its prompt. */
const plansIn = (blocks: Block[]): string[] =>
  blocks.flatMap((block) => (block.type === "text" && block.title ? block.text : []));

/** White space is ignored, because an importer joins a prompt's parts with its own. */
function hashOf(texts: string[]): string | undefined {
  const start = texts.map((text) => text.slice(0, 4 * HASHED_LENGTH).replace(/\s/g, "")).join("");
  return start ? hash64(start.slice(0, HASHED_LENGTH)) : undefined;
}

/** Counts one token for every four ASCII characters, and one for each other character. */
function estimateTokens(text: string): number {
  const others = text.length - text.replace(/[\u0080-\uffff]+/g, "").length;
  return Math.ceil((text.length - others) / 4) + others;
}

function noteImportedCopy(session: Session, message: Message): void {
  const { through, promptHashes = [] } = session.copy ?? {};
  const added = beginsTurn(message) && message.textHash ? [message.textHash] : [];
  session.copy = {
    ...session.copy,
    through: laterOf(through, message),
    promptHashes: [...new Set([...promptHashes, ...added])],
  };
  // A long file is read in pieces. The origin that was found for the earlier pieces may not contain this message.
  if (added.length > 0 && !isUpTo(message, through)) session.copy.isTraced = undefined;
}

const writesMemory = ({ name, outcome }: ToolCall): boolean =>
  outcome === "ok" && MEMORY_SERVER.writingTools.test(name);

/** Notes what a recall into the session must know, and the session that it continues. */
function noteForRecall(session: Session, { about, created, compaction }: Message, blocks: Block[]): void {
  if (compaction) session.compactedAt = Math.max(session.compactedAt ?? 0, created);
  if (about?.role !== "user") return;
  if (blocks.some((block) => block.type === "recalled" && !block.byKeptlog))
    session.pluginRecalledAt = Math.max(session.pluginRecalledAt ?? 0, created);
  const continued = toSessionId(briefInPrompt(speakerTextsIn(blocks)[0] ?? "")?.sessionId);
  if (continued && continued !== session.id) session.continues = continued;
}

/** Computes the fields of a message's row that depend on its body. Returns the message's blocks. */
export function deriveMessageFields(entry: DraftEntry, session: Session): Block[] {
  const { message, interpreter } = entry;
  const { about } = message;
  let blocks = blocksOf(interpreter, entry.info, entry.parts);
  const before = { ...message };
  const open = isBeingWritten(message, blocks);
  message.interrupted = open && (message.interrupted || message.removedAt !== undefined);
  message.unfinished = open && !message.interrupted ? 1 : undefined;
  if (!message.unfinished && message.streams.length > 0) {
    moveStreamsIntoParts(entry);
    blocks = blocksOf(interpreter, entry.info, entry.parts);
  }

  const sendable = about && !message.unfinished ? sendableParts(blocks, about.role) : [];
  message.digests = sendable.map((part) => part.digest);
  message.sendableBytes = sendable.reduce((sum, part) => sum + part.bytes, 0);
  keepEarlierDelivery(entry, before, sendable, session);
  const texts = sendable.flatMap(({ content }) => (content.type === "text" ? content.text : []));
  message.textTokens = texts.reduce((sum, text) => sum + estimateTokens(text), 0);
  message.textHash = hashOf(about?.role === "user" ? [...texts, ...plansIn(blocks)] : texts.slice(0, 1));
  message.copyKey = copyKeyOf(message, !isFileBased(message));
  message.wrapper = about?.role === "user" ? wrapperOf(texts, about) : undefined;
  noteWrapper(session, message.wrapper);
  if (blocks.some((block) => block.fromOtherAgent)) noteImportedCopy(session, message);
  const overhead = OVERHEAD_BYTES.message + OVERHEAD_BYTES.part * entry.parts.length;
  message.bytes = blocks.reduce((sum, block) => sum + lengthOf(block), overhead);

  const present = blocks.filter((block) => !block.removed);
  const calls = about?.role === "assistant" && !about.error ? callsIn(present.slice(-1)) : [];
  message.awaitsModel = calls.some(({ outcome }) => outcome === "ok" || outcome === "failed") || undefined;
  if (callsIn(present).some(writesMemory) && !isCopy(message, session))
    session.memoryWrite = { messageId: message.id, since: message.created };
  message.failure = isVisible(message) ? failureOf(message, present) : undefined;
  for (const block of blocks) if (block.type === "note" && block.of === "move") noteMovedFrom(session, block.from);
  const [prompt] = about?.role === "user" ? [...speakerTextsIn(present), ...present.flatMap(fallbackPreviewOf)] : [];
  message.preview = prompt && firstLine(prompt);
  updateFirstPrompt(session, message);
  const compaction = present.findLast((block) => block.type === "compaction");
  message.compaction = compaction && { overflow: compaction.cause === "overflow", tailStartId: compaction.tailStartId };
  if (message.compaction?.overflow && about && !session.overflows.some(({ at }) => at.id === message.id))
    session.overflows.push({ at: positionOf(message) });
  noteForRecall(session, message, present);
  if (about?.model && !session.models.includes(about.model)) session.models.push(about.model);
  return blocks;
}

const REPEAT_WITHIN_MS = 5000;

/**
 * Finds the prompt that the engine repeats after a context overflow: the first one after the summary was completed. The
 * repeat comes immediately, so a later prompt, or one after a failed summary, is the user's own.
 */
export function findRepeatedPrompt(compactionId: string, following: readonly Message[]): string | undefined {
  const summary = following.find(({ about }) => about?.summary && about.replyTo === compactionId)?.about;
  const done = summary?.error ? undefined : summary?.completed;
  if (done == null) return undefined;
  return following.find((m) => m.about?.role === "user" && m.created >= done && m.created < done + REPEAT_WITHIN_MS)
    ?.id;
}

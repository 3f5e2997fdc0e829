// Agents copy history into new sessions: forks, background runs, side questions, subagents and imports.
// - Only an equal id or the agent's own marker proves a copy. Equal text only shows where a marked copy ends.
// - Copied messages are always at the start of their session, so one position describes them.
// - The result must not depend on the order in which the sessions are read.
import { hash64 } from "./hash";
import type { Position, SessionId } from "./ids";
import { isUpTo } from "./ids";
import type { Message } from "./message";
import { beginsTurn } from "./message";
import type { Session } from "./session";
import { isCopy } from "./session";

/** The value that a message shares with its copies: an id that copying preserves, or else its creation time. */
export const copyIdentityOf = ({ about, created }: Message): string => about?.sharedId ?? String(created);

/**
 * The indexed key by which copies of a message are found. Answers get none, to keep the index small: they are compared
 * after their turn has been matched. A time is used as the key only if the agent's `copiesKeepTimes`, because elsewhere
 * one import gives many sessions the same time.
 */
export function copyKeyOf(message: Message, copiesKeepTimes: boolean): string | undefined {
  const { role, sharedId } = message.about ?? {};
  if (!sharedId && !copiesKeepTimes) return undefined;
  return role === "user" || (role === "other" && sharedId) ? copyIdentityOf(message) : undefined;
}

/** Whether the original of this copied message is in another recorded session, where its usage is counted. */
export const isOriginalRecorded = (message: Position, { copy }: Session): boolean => isUpTo(message, copy?.heldThrough);

/** Whether the agent marks the session as a copy, and its origin has not been found. That origin might be private. */
export const hasUnknownOrigin = ({ about, copy }: Session): boolean =>
  !copy?.isTraced && !!(about?.fork?.holdsCopy || copy?.promptHashes);

export const namesAsOrigin = ({ parentId, about }: Session, id: SessionId): boolean =>
  parentId === id || about?.fork?.ofId === id;

/** One of two sessions that contain the same message. */
export interface SharingSession {
  session: Session;
  /** The last message that they share. */
  shared: Message;
  /** The message after `shared` in this session. */
  next: Message | undefined;
  isPrivate: boolean;
}

/** Scores one of two sessions. The session with the lower score is taken to be the original. */
type Evidence = (one: SharingSession, other: SharingSession) => number;

const isDelivered = ({ shared }: SharingSession): boolean => Object.keys(shared.receipts).length > 0;

const PROOFS: Evidence[] = [
  (one, other) => Number(!!one.session.copy?.heldBy?.includes(other.session.id)),
  (one, other) => Number(namesAsOrigin(one.session, other.session.id)),
  ({ shared, session }) => Number(isCopy(shared, session)),
];

/**
 * A fork's creation time is when it was forked. Other copies have the creation time of the history that they copied.
 */
const wroteItAfterForking = ({ session, shared }: SharingSession): boolean =>
  !!session.about?.fork && !isCopy(shared, session);

const HINTS: Evidence[] = [
  // A file's creation time may have been copied too, so it is evidence only if it is later than the shared message.
  ({ session, shared }) => Math.max(session.about?.fileCreated ?? 0, shared.created) - shared.created,
  (one, other) => ([one, other].some(wroteItAfterForking) ? 0 : (one.session.about?.created ?? 0)),
  ({ session }) => Number(!!session.about?.inBackground),
];

const GUESSES: Evidence[] = [
  ({ next }) => next?.created ?? 0,
  (one, other) => Number(one.session.id > other.session.id),
];

/** Decides which of two sessions is the original. If that is not certain, each must inherit the other's privacy. */
export function originAndCopy(
  a: SharingSession,
  b: SharingSession,
): { origin: SharingSession; copy: SharingSession; isCertain: boolean } {
  const compare = (evidence: Evidence[]): number => evidence.map((of) => of(a, b) - of(b, a)).find(Boolean) ?? 0;
  const [marked, hinted] = [compare(PROOFS), compare(HINTS)];
  // If the delivered session were taken for the copy, the other session would send the same messages again.
  const sent = compare([(one, other) => Number(!one.isPrivate && !isDelivered(one) && isDelivered(other))]);
  const order = marked || sent || hinted || compare(GUESSES);
  const [origin, copy] = order < 0 ? [a, b] : [b, a];
  return { origin, copy, isCertain: marked !== 0 || order * hinted > 0 };
}

/** Hashes that identify a turn in a copy whose timestamps were changed. */
export interface TurnHashes {
  id?: string;
  /** The `textHash` of the turn's prompt. `answer` is that of its first answer with text. */
  prompt: string;
  answer?: string;
}

/** `messages` are in order. */
export function turnHashesOf(messages: readonly Message[]): (TurnHashes & { last: Message })[] {
  const turns: (TurnHashes & { last: Message })[] = [];
  for (const message of messages) {
    const [{ about, textHash }, turn] = [message, turns.at(-1)];
    if (beginsTurn(message)) turns.push({ id: about?.sharedId, prompt: textHash ?? "", last: message });
    else if (turn) {
      turn.answer ??= about?.role === "assistant" ? textHash : undefined;
      turn.last = message;
    }
  }
  return turns;
}

/**
 * Hashes a turn again with a tombstone's random `key`, so that two tombstones do not reveal that they had equal text.
 */
export const saltTurn = (key: string, { id, prompt, answer }: TurnHashes): TurnHashes => ({
  id,
  prompt: hash64(key + prompt),
  answer: answer && hash64(key + answer),
});

/** The turns of a possible origin. If it is a tombstone, they are salted with its `key`. */
export interface OriginTurns {
  turns: TurnHashes[];
  key?: string;
}

/** Puts a turn into the form in which the origin stores its own turns, so that they can be compared. */
const saltIfKeyed = (key: string | undefined, turn: TurnHashes): TurnHashes => (key ? saltTurn(key, turn) : turn);

/**
 * Counts the leading turns of a marked copy that its origins contain. Each origin turn matches at most once. People
 * fork to ask the same question again, so the answer must match too, and an unanswered last prompt is not counted.
 */
export function countCopiedTurns(turns: readonly TurnHashes[], origins: readonly OriginTurns[]): number {
  const unused = origins.map(({ turns: theirs, key }) => ({ key, theirs: [...theirs] }));
  const firstOwn = turns.findIndex((given, i) =>
    unused.every(({ key, theirs }) => {
      const { id, prompt, answer } = saltIfKeyed(key, given);
      const wasCutShort = answer === undefined && i < turns.length - 1;
      const at = theirs.findIndex((other) =>
        id && other.id ? id === other.id : prompt === other.prompt && (answer === other.answer || wasCutShort),
      );
      return at < 0 || theirs.splice(at, 1).length === 0;
    }),
  );
  return firstOwn < 0 ? turns.length : firstOwn;
}

/** Turns that another agent may have imported. */
export interface ImportCandidate extends OriginTurns {
  /** The candidate's history began before these turns, in another session or in turns that were deleted. */
  hasEarlierTurns: boolean;
}

/**
 * The last of the imported `turns` that the candidate session contains. Undefined unless the import starts with the
 * candidate's first prompt, so a session that merely contains the same prompt does not match. `promptHashes` lists
 * every imported prompt in order, including those deleted since.
 */
export function lastImportedFrom<T extends TurnHashes>(
  { turns: theirs, key, hasEarlierTurns }: ImportCandidate,
  turns: readonly T[],
  promptHashes: readonly string[],
): T | undefined {
  const noPrompt = saltIfKeyed(key, { prompt: "" }).prompt;
  const firstTurn = theirs.find(({ prompt }) => prompt !== noPrompt);
  const starts = hasEarlierTurns ? promptHashes : promptHashes.slice(0, 1);
  if (!starts.some((prompt) => saltIfKeyed(key, { prompt }).prompt === firstTurn?.prompt)) return undefined;
  return turns.findLast((turn) => {
    const { prompt, answer } = saltIfKeyed(key, turn);
    const isSame = (other: TurnHashes): boolean =>
      prompt === other.prompt && (!answer || !other.answer || answer === other.answer);
    return turn.prompt !== "" && theirs.some(isSame);
  });
}

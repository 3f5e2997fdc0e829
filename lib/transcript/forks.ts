// Agents copy history into new sessions: forks, background runs, side questions, subagents and imports.
// - Only an equal id or the agent's own marker proves a copy. Equal text never does: it only shows where a marked one ends.
// - A copy is the start of its session, so one position describes it.
// - The result must not depend on the order in which the sessions are read.
import { digest } from "./digest";
import type { Position, SessionId } from "./ids";
import { isUpTo } from "./ids";
import type { Message, Session } from "./records";
import { beginsTurn, isCopy } from "./records";

/** What a message has in common with its copies: an id that they keep, or else its time. */
export const identityOf = ({ about, created }: Message): string => about?.sharedId ?? String(created);

/**
 * Answers have none, to keep the index small. They are compared once their turn has been matched. Unless its agent's
 * `copiesKeepTimes`, a time says nothing: one import gives many sessions the same.
 */
export function copyKeyOf(message: Message, copiesKeepTimes: boolean): string | undefined {
  const { role, sharedId } = message.about ?? {};
  if (!sharedId && !copiesKeepTimes) return undefined;
  return role === "user" || (role === "other" && sharedId) ? identityOf(message) : undefined;
}

/** Whether another recorded session holds this copy's original, and counts its usage. */
export const isHeldElsewhere = (message: Position, { copy }: Session): boolean => isUpTo(message, copy?.heldThrough);

/** Whether the agent marks the session as a copy of one that has not been found, and that may be private. */
export const awaitsOrigin = ({ about, copy }: Session): boolean =>
  !copy?.isTraced && !!(about?.fork?.holdsCopy || copy?.promptHashes);

export const namesAsOrigin = ({ parentId, about }: Session, id: SessionId): boolean =>
  parentId === id || about?.fork?.ofId === id;

/** One of two sessions that hold the same message. */
export interface Holder {
  session: Session;
  /** The last message that they share. */
  shared: Message;
  /** The one after it. */
  next: Message | undefined;
  isPrivate: boolean;
}

/** Each gives the origin the lower number. */
type Evidence = (one: Holder, other: Holder) => number;

const isDelivered = ({ shared }: Holder): boolean => Object.keys(shared.receipts).length > 0;

const MARKS: Evidence[] = [
  (one, other) => Number(!!one.session.copy?.heldBy?.includes(other.session.id)),
  (one, other) => Number(namesAsOrigin(one.session, other.session.id)),
  ({ shared, session }) => Number(isCopy(shared, session)),
];

/** A fork's time is when it was made. That of any other copy is when the history that it holds began. */
const saidItSinceForking = ({ session, shared }: Holder): boolean => !!session.about?.fork && !isCopy(shared, session);

const HINTS: Evidence[] = [
  // A file's first time may itself be copied, so only one after the message tells anything.
  ({ session, shared }) => Math.max(session.about?.fileCreated ?? 0, shared.created) - shared.created,
  (one, other) => ([one, other].some(saidItSinceForking) ? 0 : (one.session.about?.created ?? 0)),
  ({ session }) => Number(!!session.about?.inBackground),
];

const GUESSES: Evidence[] = [
  ({ next }) => next?.created ?? 0,
  (one, other) => Number(one.session.id > other.session.id),
];

/** Which of the two was first. Unless that `isCertain`, each must be as private as the other. */
export function originAndCopy(a: Holder, b: Holder): { origin: Holder; copy: Holder; isCertain: boolean } {
  const compare = (evidence: Evidence[]): number => evidence.map((of) => of(a, b) - of(b, a)).find(Boolean) ?? 0;
  const [marked, hinted] = [compare(MARKS), compare(HINTS)];
  // Calling the one that has been sent a copy would have the other send the same words again.
  const sent = compare([(one, other) => Number(!one.isPrivate && !isDelivered(one) && isDelivered(other))]);
  const order = marked || sent || hinted || compare(GUESSES);
  const [origin, copy] = order < 0 ? [a, b] : [b, a];
  return { origin, copy, isCertain: marked !== 0 || order * hinted > 0 };
}

/** What a turn is known by in a copy that has new times. */
export interface TurnText {
  id?: string;
  /** The `textHash` of its prompt, and of its first answer that has one. */
  prompt: string;
  answer?: string;
}

/** `messages` are in order. */
export function turnTextsOf(messages: readonly Message[]): (TurnText & { last: Message })[] {
  const turns: (TurnText & { last: Message })[] = [];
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

/** Under a tombstone's own `key`, so that equal texts in two tombstones do not show as equal. */
export const withKey = (key: string, { id, prompt, answer }: TurnText): TurnText => ({
  id,
  prompt: digest(key + prompt),
  answer: answer && digest(key + answer),
});

/** Turns that a copy may be of. Those of a tombstone have its `key`. */
export interface OriginTurns {
  turns: TurnText[];
  key?: string;
}

/** A copy's turn, in the form in which an origin with this `key`, or with none, keeps its own. */
const asKeptUnder = (key: string | undefined, turn: TurnText): TurnText => (key ? withKey(key, turn) : turn);

/**
 * How many of a marked copy's first turns its origins hold, each turn once. People fork to ask the same thing again, so
 * an equal prompt is not enough, and one that has yet to be answered may be the session's own.
 */
export function countCopiedTurns(turns: readonly TurnText[], origins: readonly OriginTurns[]): number {
  const unused = origins.map(({ turns: theirs, key }) => ({ key, theirs: [...theirs] }));
  const firstOwn = turns.findIndex((given, i) =>
    unused.every(({ key, theirs }) => {
      const { id, prompt, answer } = asKeptUnder(key, given);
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
  /** Its history began before these turns, in another session or in turns that were removed. */
  hasEarlierTurns: boolean;
}

/**
 * The last of the imported `turns` that a session holds, if the import can be of that session at all: one that only says
 * the same in passing does not count. `promptHashes` are of all that was imported, in order, also what has been deleted since.
 */
export function lastImportedFrom<T extends TurnText>(
  { turns: theirs, key, hasEarlierTurns }: ImportCandidate,
  turns: readonly T[],
  promptHashes: readonly string[],
): T | undefined {
  const noPrompt = asKeptUnder(key, { prompt: "" }).prompt;
  const opening = theirs.find(({ prompt }) => prompt !== noPrompt);
  const starts = hasEarlierTurns ? promptHashes : promptHashes.slice(0, 1);
  if (!starts.some((prompt) => asKeptUnder(key, { prompt }).prompt === opening?.prompt)) return undefined;
  return turns.findLast((turn) => {
    const { prompt, answer } = asKeptUnder(key, turn);
    const isSame = (other: TurnText): boolean =>
      prompt === other.prompt && (!answer || !other.answer || answer === other.answer);
    return turn.prompt !== "" && theirs.some(isSame);
  });
}

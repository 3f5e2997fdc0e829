// A turn is a prompt and everything that follows it up to the next prompt.

import type { MessageState } from "./counts";
import { byPosition } from "./ids";
import type { FullMessage } from "./message";
import { beginsTurn } from "./message";
import { type MessageOutline, toMessageOutline } from "./outline";

export interface Turn {
  /** The id of the turn's first message. */
  id: string;
  /** Counted from 1, with 0 for messages before any prompt. Undefined until the session's outline has loaded. */
  number: number | undefined;
  /** Only the messages that are loaded. The other fields describe the whole turn. */
  messages: FullMessage[];
  orders: { from: number; to: number };
  began: number;
  durationMs: number | undefined;
  cost: number;
  /** The ids of the answers for which the agent reported tokens but no cost. */
  idsWithoutCost: string[];
  models: string[];
  /** Pending if any message is pending, and otherwise committed if any is committed. */
  state: MessageState;
}

const STATES = ["pending", "committed", "local"] as const;

function buildTurn(
  all: MessageOutline[],
  first: MessageOutline,
  messages: FullMessage[],
  number: number | undefined,
): Turn {
  const ended = all.reduce((latest, outline) => Math.max(latest, outline.ended), 0);
  return {
    id: first.id,
    number,
    messages,
    orders: { from: first.order, to: all.at(-1)?.order ?? first.order },
    began: first.created,
    durationMs: ended > 0 ? ended - first.created : undefined,
    cost: all.reduce((sum, { cost }) => sum + cost, 0),
    idsWithoutCost: all.flatMap(({ id, lacksCost }) => (lacksCost ? id : [])),
    models: [...new Set(all.flatMap(({ model }) => model ?? []))],
    state: STATES.find((state) => all.some((outline) => outline.state === state)) ?? "local",
  };
}

/** Maps each message id to its turn's number and messages. */
export type TurnIndex = Map<string, { number: number; outlines: MessageOutline[] }>;

export function indexTurns(outlines: readonly MessageOutline[]): TurnIndex {
  const index: TurnIndex = new Map();
  let turn = { number: 0, outlines: [] as MessageOutline[] };
  for (const outline of outlines) {
    if (outline.beginsTurn) turn = { number: turn.number + 1, outlines: [] };
    turn.outlines.push(outline);
    index.set(outline.id, turn);
  }
  return index;
}

/**
 * Groups consecutive messages into turns. They are newer than `index`, which supplies the messages that are not loaded.
 */
export function groupIntoTurns(messages: readonly FullMessage[], index: TurnIndex | undefined): Turn[] {
  const groups: FullMessage[][] = [];
  for (const full of messages) {
    const group = groups.at(-1);
    const [own, theirs] = [full, group?.[0]].map((one) => one && index?.get(one.message.id));
    if (!group || beginsTurn(full.message) || (own && theirs && own !== theirs)) groups.push([full]);
    else group.push(full);
  }
  return groups.flatMap((group) => {
    const known = index?.get(group[0]?.message.id ?? "");
    const outlines = [...(known?.outlines ?? []), ...group.map(({ message }) => toMessageOutline(message))];
    const all = [...new Map(outlines.map((outline) => [outline.id, outline])).values()].sort(byPosition);
    return all[0] ? buildTurn(all, all[0], group, known?.number) : [];
  });
}

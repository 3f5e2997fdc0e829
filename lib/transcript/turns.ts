// The unit of reading: a prompt, and all that follows it up to the next.

import type { MessageState } from "./counts";
import { byPosition } from "./ids";
import { type Brief, briefOf } from "./outline";
import { beginsTurn, type FullMessage } from "./records";

export interface Turn {
  /** That of its first message. */
  id: string;
  /** From 1. Unknown until all of the session has been read in brief, and 0 for what comes before any prompt. */
  number: number | undefined;
  /** Those of its messages that were given. The rest is of all of it. */
  messages: FullMessage[];
  orders: { from: number; to: number };
  began: number;
  durationMs: number | undefined;
  cost: number;
  /** The ids of its answers that came with tokens, and no cost. */
  uncosted: string[];
  models: string[];
  /** Pending while any of it is, and otherwise committed if any of it is. */
  state: MessageState;
}

const STATES = ["pending", "committed", "local"] as const;

function sumUp(all: Brief[], first: Brief, messages: FullMessage[], number: number | undefined): Turn {
  const ended = all.reduce((latest, brief) => Math.max(latest, brief.ended), 0);
  return {
    id: first.id,
    number,
    messages,
    orders: { from: first.order, to: all.at(-1)?.order ?? first.order },
    began: first.created,
    durationMs: ended > 0 ? ended - first.created : undefined,
    cost: all.reduce((sum, { cost }) => sum + cost, 0),
    uncosted: all.flatMap(({ id, isUncosted }) => (isUncosted ? id : [])),
    models: [...new Set(all.flatMap(({ model }) => model ?? []))],
    state: STATES.find((state) => all.some((brief) => brief.state === state)) ?? "local",
  };
}

/** Where each message of a session stands: in which turn, with all of that turn's messages. */
export type TurnIndex = Map<string, { number: number; briefs: Brief[] }>;

export function indexTurns(briefs: readonly Brief[]): TurnIndex {
  const index: TurnIndex = new Map();
  let turn = { number: 0, briefs: [] as Brief[] };
  for (const brief of briefs) {
    if (brief.beginsTurn) turn = { number: turn.number + 1, briefs: [] };
    turn.briefs.push(brief);
    index.set(brief.id, turn);
  }
  return index;
}

/** Groups messages that follow each other. They are fresher than the `index`, which adds those that lie outside them. */
export function turnsOf(messages: readonly FullMessage[], index: TurnIndex | undefined): Turn[] {
  const groups: FullMessage[][] = [];
  for (const full of messages) {
    const group = groups.at(-1);
    const [own, theirs] = [full, group?.[0]].map((one) => one && index?.get(one.message.id));
    if (!group || beginsTurn(full.message) || (own && theirs && own !== theirs)) groups.push([full]);
    else group.push(full);
  }
  return groups.flatMap((group) => {
    const known = index?.get(group[0]?.message.id ?? "");
    const briefs = [...(known?.briefs ?? []), ...group.map(({ message }) => briefOf(message))];
    const all = [...new Map(briefs.map((brief) => [brief.id, brief])).values()].sort(byPosition);
    return all[0] ? sumUp(all, all[0], group, known?.number) : [];
  });
}

// Numbers for messages whose agent gives their sequence, and times that need not follow it.
import { byPosition, type Position } from "./ids";

/** A power of two, so that sums are exact at the size of today's times in milliseconds. */
const STEP = 1 / 1024;

/** Its own order if that puts it after `previous`, and otherwise the next one that does. */
export const orderAfter = (previous: Position | undefined, message: Position): number =>
  previous && byPosition(message, previous) <= 0 ? previous.order + STEP : message.order;

/**
 * Moves consecutive messages' orders as little as will keep their sequence. The first starts from `firstOrder`, if it has
 * a place already, and all stay in front of `before`.
 */
export function placeInOrder<T extends Position>(messages: T[], firstOrder?: number, before?: Position): T[] {
  let previous: Position | undefined;
  for (const message of messages) {
    message.order = previous ? orderAfter(previous, message) : (firstOrder ?? message.order);
    previous = message;
  }
  let next = before;
  for (const message of messages.toReversed()) {
    if (!next || byPosition(message, next) < 0) break;
    message.order = next.order - STEP;
    next = message;
  }
  return messages;
}

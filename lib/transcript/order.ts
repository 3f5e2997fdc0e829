// Assigns sort keys to messages whose sequence is known, but whose times may be out of order.
import { byPosition, type Position } from "./ids";

/** A power of two, so that adding it to a time in milliseconds is exact. */
const STEP = 1 / 1024;

/** The message's own order if that sorts after `previous`, and otherwise the next value that does. */
export const orderAfter = (previous: Position | undefined, message: Position): number =>
  previous && byPosition(message, previous) <= 0 ? previous.order + STEP : message.order;

/**
 * Adjusts the orders of consecutive messages as little as possible so that they sort in sequence. The first gets
 * `firstOrder` if it is already stored, and all of them stay in front of `before`.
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

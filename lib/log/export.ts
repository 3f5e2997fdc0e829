import { iso } from "../format/units";
import type { LogRow } from "./codes";

/** One line of JSON Lines. Its fields are public. */
export function toJson(row: LogRow): string {
  const { time, firstTime, count, level, source, code, sessionId, messageId, message, details } = row;
  const [at, first] = [iso(time), iso(firstTime)];
  return JSON.stringify({
    time: at,
    level,
    source,
    code,
    sessionId,
    messageId,
    message,
    details,
    count,
    firstTime: first,
  });
}

import { explainState } from "../../lib/delivery/model/explain-state.ts";
import { verdictOf } from "../../lib/status/verdict.ts";
import { readDeliveryStatus, readOverview } from "../../lib/store/status/overview.ts";
import { stepped } from "./stepped.ts";
import { answer, conversation, messageEvents, prompt, sessionEvents } from "./transcripts.ts";

export const isAppend = ({ path }) => path.endsWith("/messages/batch");
export const lost = () => Promise.reject(new TypeError("Failed to fetch"));

/** A stepped background that has recorded one session. */
export async function delivering(turns = 2, say = undefined, options = {}) {
  const k = await stepped(options);
  const recorded = conversation(k.now(), turns, {}, say);
  const { id } = recorded.info;
  await k.record(...sessionEvents(recorded));
  k.wait(2 * turns);
  return Object.assign(k, {
    id,
    recorded,
    name: `oc-${id}`,
    ids: recorded.messages.map(({ info }) => info.id),
    archivedIds: () => k.memory.archivedIds(k.name),
    archivedTexts: () =>
      k.memory.archived(k.name).map((row) => row.parts.map((part) => part.text ?? part.tool_name).join("|")),
    appends: () => k.memory.requests.filter(isAppend),
    link: () => k.db.links.toCollection().last(),
    verdict: async () => verdictOf(await readOverview(k.db)),
    async reasons() {
      const deliveryStatus = await readDeliveryStatus(k.db, id);
      return (await k.messages(id)).map((message) => explainState(message, deliveryStatus));
    },
    /** Applies `fault` to the next `times` requests that match. */
    fail(matches, fault, times = 1) {
      let left = times;
      k.memory.intercept = (request, land) => (matches(request) && left-- > 0 ? fault(land) : undefined);
    },
    async turn(asked, answered) {
      const user = prompt(id, k.now(), asked);
      const messages = [user, answer(user, k.now(), answered)];
      await k.record(...messages.flatMap(messageEvents));
      k.ids.push(...messages.map(({ info }) => info.id));
      return messages;
    },
  });
}

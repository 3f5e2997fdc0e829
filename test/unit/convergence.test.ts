import fc from "fast-check";
import { expect, test } from "vitest";
import { countsOf, stateOf } from "../../lib/delivery/model/message-state.ts";
import { withoutDiffs } from "../../lib/sources/opencode/v1/records.ts";
import { readConfig, readTotals } from "../../lib/store/core/meta.ts";
import { addCounts, zeroCounts } from "../../lib/transcript/counts.ts";
import { RECORDINGS } from "../fakes/recordings.ts";
import { stepped } from "../fakes/stepped.ts";
import { slowRuns } from "../tags.ts";

const scenarios = fc.constantFrom(
  ...RECORDINGS.filter(({ events }) => events.length > 20).map(({ name, version }) => `${version}/${name}`),
);

/** For each event, whether and how the recorder receives it. */
const fates = fc.array(
  fc.oneof(
    { weight: 12, arbitrary: fc.constant("heard") },
    { weight: 4, arbitrary: fc.constant("written") },
    { weight: 1, arbitrary: fc.constantFrom("cut", "killed", "caught up", "stale read", "read ahead") },
  ),
  { minLength: 150, maxLength: 150 },
);

async function play(k, events, script, missed) {
  let deaf = 0;
  for (const [i, event] of events.entries()) {
    const fate = script[i % script.length];
    if (fate === "stale read" && deaf === 0) {
      // The engine answers a read, and the event overtakes that answer.
      let done = false;
      k.engine.intercept = async (url) => {
        if (!url.includes("/message?")) return undefined;
        k.engine.intercept = undefined;
        const reply = await k.engine.fetch(url);
        done = true;
        await k.record(event);
        return reply;
      };
      await k.catchUp();
      k.engine.intercept = undefined;
      if (done) continue;
    }
    k.engine.store(event);
    if (fate === "read ahead") await k.catchUp();
    if (fate === "cut") k.recorder.addBreak();
    if (fate === "killed") k.restart();
    if (fate === "cut" || fate === "killed") deaf = missed;
    if (deaf > 0) deaf--;
    else k.hear(event);
    if (fate === "written" || fate === "caught up") await k.write();
    if (fate === "caught up") await k.catchUp();
  }
  await k.write();
  await k.catchUp();
}

function isSubsequence(text, whole) {
  let at = 0;
  return [...text].every((char) => (at = whole.indexOf(char, at) + 1) > 0);
}

test("the copy converges, with no text doubled, wherever the stream is cut or the background killed", async () => {
  const property = fc.asyncProperty(scenarios, fates, fc.integer({ min: 0, max: 12 }), async (key, script, missed) => {
    const { events } = RECORDINGS.find(({ name, version }) => `${version}/${name}` === key);
    const k = await stepped();
    await play(k, events, script, missed);

    for (const id of k.engine.sessions.keys()) {
      const copy = await k.copy(id);
      for (const part of copy.flatMap(({ parts }) => parts).filter(({ text, time }) => text && time && !time.end)) {
        const streamed = events.map(({ properties: p }) => (p.partID === part.id ? p.delta : "")).join("");
        expect(isSubsequence(part.text, streamed)).toBe(true);
        const stored = (await k.full(id)).flatMap(({ parts }) => parts).find(({ data }) => data.id === part.id);
        if (!stored.gapped) expect(part.text).toBe(streamed);
        part.text = "";
      }
      expect(copy).toEqual(k.engine.messagesOf(id).map(({ info, parts }) => ({ info: withoutDiffs(info), parts })));
    }

    const config = await readConfig(k.db);
    const totals = zeroCounts();
    for (const session of await k.db.sessions.toArray()) {
      expect(!!session.deletedAt).toBe(!k.engine.sessions.has(session.id));
      const recount = zeroCounts();
      for (const message of await k.messages(session.id)) {
        expect(message.state).toBe(stateOf(message, session, config));
        addCounts(recount, countsOf(message, session, config), 1);
      }
      expect(session.counts).toEqual(recount);
      addCounts(totals, recount, 1);
    }
    expect(await readTotals(k.db)).toEqual(totals);
  });
  await fc.assert(property, slowRuns(120));
});

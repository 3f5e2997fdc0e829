// Minimal implementations of Keptlog's work, which the benchmarks run in an extension background as baselines.
import { Dexie } from "dexie";
import { createParser } from "eventsource-parser";
import { openDatabase } from "../../lib/store/open.ts";

/** Resolves with the time at which `take` has dealt with every event before the marker. */
async function readStream(url, take, path = "/global/event", headers = {}) {
  const abort = new AbortController();
  const reader = (await fetch(url + path, { headers, signal: abort.signal })).body.getReader();
  const decoder = new TextDecoder();
  let events = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });
  for (;;) {
    parser.feed(decoder.decode((await reader.read()).value, { stream: true }));
    if (take) for (const event of events) await take(event.payload);
    if ((events.at(-1)?.payload ?? events.at(-1))?.type === "session.created") break;
    events = [];
  }
  abort.abort();
  return Date.now();
}

const jobs = {
  parse: (url) => readStream(url),
  parse2: ({ url, password }) =>
    readStream(url, undefined, "/api/event", { authorization: `Basic ${btoa(`opencode:${password}`)}` }),
  put(url) {
    const db = new Dexie("events");
    db.version(1).stores({ events: "++n" });
    return readStream(url, (event) => db.events.put(event));
  },
  async bulkPut(url) {
    const { messages, bodies } = await (await fetch(url)).json();
    const db = await openDatabase().open();
    const start = performance.now();
    await db.transaction("rw", db.messages, db.bodies, () =>
      Promise.all([db.messages.bulkPut(messages), db.bodies.bulkPut(bodies)]),
    );
    return performance.now() - start;
  },
};

setInterval(() => chrome.runtime.getPlatformInfo(), 20_000);
chrome.runtime.onMessage.addListener(([job, argument], _, reply) => {
  jobs[job](argument).then(reply, (error) => reply(String(error)));
  return true;
});

// A fake OpenViking behind a network that delays, loses and repeats requests.
import { createFakeMemory, refusal } from "../fakes/memory.ts";
import { POISON } from "./agent.ts";

const MAX_DELAY_MS = 100_000;

const lost = () => Promise.reject(new TypeError("Failed to fetch"));

export const REQUESTS = {
  append: (url) => url.endsWith("/messages/batch"),
  commit: (url) => url.endsWith("/commit"),
  read: (url) => /messages\.jsonl|history/.test(url),
  lease: (url) => url.endsWith("/batch-write"),
};

const ARMED = { ...REQUESTS, delete: (_, { method }) => method === "DELETE" };

/** `land` carries the request out, and `later` does so after up to 100 seconds. */
export const NETWORK_FAULTS = {
  lost,
  "reply lost": ({ land }) => land().then(lost),
  late: ({ later }) => (later(), lost()),
  slow: ({ land, sleep }) => sleep(40_000).then(land),
  "reply slow": async ({ land, sleep }) => (await Promise.all([land(), sleep(40_000)]))[0],
  repeated: ({ land }) => land().then(land),
  "500, done": ({ land }) => land().then(() => refusal(500)),
  500: () => refusal(500),
  503: () => refusal(503),
  429: () => refusal(429, "BUSY", { "retry-after": "20" }),
  401: () => refusal(401),
};

export function createServer(time, random, addresses) {
  const memory = createFakeMemory();
  /** Commits that are still on their way, by their session's URL. */
  const delayedCommits = new Map();
  const sessionOf = (url) => url.replace(/\/(commit|messages\/batch)$/, "");

  function delayCommit(url, land) {
    const arrive = () =>
      delayedCommits.get(sessionOf(url)) === arrive && delayedCommits.delete(sessionOf(url)) && land();
    delayedCommits.set(sessionOf(url), arrive);
    void time.sleep(MAX_DELAY_MS).then(arrive);
    return lost();
  }

  const server = {
    memory,
    addresses,
    key: "first-key",
    downUntil: 0,
    /** Faults that wait for the next request of their kind. */
    armed: [],
    /** Ids of the sessions that it has lost, or that were deleted on it. */
    lost: new Set(),
    refusesPoison: 400,

    /** What installs have sent, oldest first, through all of a session's generations. */
    archived: (id) =>
      [...memory.sessions.keys()]
        .filter((name) => name.match(/^\w\w-(.*?)(?:__g\d+)?$/)[1] === id)
        .sort((a, b) => a.length - b.length || a.localeCompare(b))
        .flatMap(memory.archived)
        .filter((row) => row.source_message_ids),

    /** What the plugin has sent, live or archived. */
    captured: ({ name }) =>
      [...memory.archived(name), ...(memory.sessions.get(name)?.live ?? [])].filter((row) => !row.source_message_ids),

    /** Sends a message as the plugin does: ignoring privacy rules, with no source ids, and sometimes with a commit. */
    capture({ name }, role, text) {
      const post = (action, body) =>
        memory.fetch(`http://server/api/v1/sessions/${name}${action}`, { method: "POST", body: JSON.stringify(body) });
      void post("/messages/batch", { messages: [{ role, parts: [{ type: "text", text }] }] });
      if (random.oneIn(2)) void post("/commit", {});
    },

    async fetch(url, init, onLanding) {
      await time.sleep(1 + random.below(40));
      if (server.downUntil > time.now()) return lost();
      if (init.headers.authorization !== `Bearer ${server.key}`) return refusal(401);
      if (REQUESTS.append(url) && server.refusesPoison && init.body.includes(POISON))
        return refusal(server.refusesPoison);
      memory.requests.length = 0;
      const land = () => (onLanding?.(), memory.fetch(url, init));
      const delayedCommit = REQUESTS.append(url) && delayedCommits.get(sessionOf(url));
      if (delayedCommit) return land().then(land).finally(delayedCommit);
      const at = server.armed.findIndex(({ request }) => ARMED[request](url, init));
      if (at < 0) return land();
      const [{ networkFault, onMet, meetsNextAppend }] = server.armed.splice(at, 1);
      onMet();
      if (meetsNextAppend) return delayCommit(url, land);
      const later = () => void time.sleep(random.below(MAX_DELAY_MS)).then(land);
      return networkFault ? NETWORK_FAULTS[networkFault]({ land, later, sleep: time.sleep }) : land();
    },
  };
  return server;
}

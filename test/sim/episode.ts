// One seeded episode: two installs, three agents, a plugin and two servers, under faults and user actions, and then
// left to recover.

import { createHash } from "node:crypto";
import { createAgent, PROJECTS } from "./agent.ts";
import { askAsAgent } from "./agent-requests.ts";
import {
  Broken,
  checkPrivacy,
  checkSafety,
  checkTruth,
  findLost,
  findStalled,
  findUnreported,
  serverOf,
} from "./checks.ts";
import { FAULTS } from "./faults.ts";
import { createInstall } from "./install.ts";
import { createServer } from "./server.ts";
import { seeded } from "./time.ts";
import { connect, loseProfileAfterBackup, repair, USER_ACTIONS } from "./user-actions.ts";
import { checkCopies, findUnfinished, takeOverAbandoned, watchWithdrawals, withdrawing } from "./withdrawals.ts";

const MINUTE = 60_000;
const STEPS = 100;
const WITHDRAWALS = 6;
const MAX_RECOVERY_MS = 30 * MINUTE;

const weighted = (table) => Object.entries(table).flatMap(([name, [weight, does]]) => Array(weight).fill([name, does]));

function createWorld(time, seed, tell) {
  const random = seeded(seed);
  const servers = [
    createServer(time, random, ["http://127.0.0.1:1933", "http://localhost:1933", "https://moved.test/server/ov"]),
    createServer(time, random, ["https://other.test"]),
  ];
  const trace = createHash("sha256");
  const world = {
    time,
    random,
    servers,
    trace,
    agent: createAgent(time, random, servers[0].capture),
    faults: 0,
    /** When the last fault or user action ended. */
    troubledAt: 0,
    mayComeLate: new Set(),
    /** Ids of the sessions that some user has asked to take back. */
    takenBack: new Set(),
    /** For the id of each withdrawal note on a server, the install that wrote it. */
    authors: new Map(),
    /** What take-backs and replacements have deleted since the last check. */
    removed: [],
    deletions: 0,
    /** How many messages agents were given, and how many of their prompts reached a server as queries. */
    given: 0,
    queries: 0,
    broken: undefined,
    request(install, url, init) {
      const { pathname, searchParams } = new URL(url);
      const sent = init.body && JSON.parse(init.body).messages?.map((row) => row.source_message_ids[0]);
      const line = `${install.name} ${init.method} ${url.slice(0, 22)} ${pathname} ${searchParams.get("uri") ?? ""} ${sent ?? ""}`;
      trace.update(`${time.now()} ${line}`);
      tell(`    ${line}`, "request");
      const address = (server) => server.addresses.find((own) => url.startsWith(own));
      const server = servers.find(address);
      if (init.body?.includes("query-of-")) world.queries++;
      let onLanding;
      try {
        checkPrivacy(world, install, url, init.body);
        onLanding = watchWithdrawals(world, install, server, url, init);
      } catch (error) {
        world.broken ??= error;
      }
      if (--install.killAtRequest === 0) world.faults++, install.kill(random.pick([100, 30_000, 200_000]));
      return server.fetch(url.replace(address(server), "http://server"), init, onLanding);
    },
  };
  world.installs = ["A", "B"].map((name) => createInstall(world, name));
  return world;
}

async function check(world) {
  if (world.broken) throw world.broken;
  await checkSafety(world);
  await checkCopies(world);
  await checkTruth(world);
}

/** Lets time pass until `findWrong` finds nothing. It only reads the databases, and never wakes a background. */
async function calm(world, promise, findWrong, atLeastMs = 0) {
  const { time, agent, servers, installs } = world;
  for (const server of servers) server.armed.length = 0;
  for (const install of installs) install.killAtRequest = 0;
  const ends = [
    agent.downUntil,
    ...servers.map(({ downUntil }) => downUntil),
    ...installs.map(({ fullUntil }) => fullUntil),
  ];
  world.troubledAt = Math.max(time.now(), ...ends);
  const start = world.troubledAt;
  let wrong = "Not yet looked";
  while (time.now() < start + (wrong ? MAX_RECOVERY_MS : atLeastMs + 5000)) {
    await time.pass(time.now() < start + MINUTE ? MINUTE / 4 : MINUTE);
    await check(world);
    wrong = installs.every(({ service }) => service) ? await findWrong() : "A background has not started";
  }
  if (wrong) throw new Broken(promise, wrong);
}

/** Does all that the installs ask of their user. */
async function remedy(world) {
  const { time, installs, servers } = world;
  for (const server of servers) server.refusesPoison = undefined;
  for (const session of world.agent.sessions) session.captured = false;
  for (const install of installs) {
    const server = (await serverOf(world, install)) ?? servers[0];
    install.rules.paused = false;
    await install.command("saveSettings", { paused: false });
    if ((await connect(install, server, server.addresses[0])) === "ask")
      await connect(install, server, server.addresses[0], "all");
    await time.pass(5000);
    await takeOverAbandoned(world, install, server);
  }
  await calm(world, "progress", () => findUnfinished(world, false));
  for (const install of installs) {
    const server = await serverOf(world, install);
    for (const { id, counts } of await install.page.sessions.toArray()) {
      if (server.lost.has(id))
        await repair(
          install,
          server,
          world.agent.sessions.find((session) => session.id === id),
        );
      if (counts.pending > 0) await install.command("retry", id);
    }
  }
}

/** Resolves with the number of faults and a hash of every request and its time. Rejects with the first broken promise. */
export async function runEpisode(time, seed, tell = () => {}) {
  time.reset();
  const world = createWorld(time, seed, (line, kind) =>
    tell(`${(time.now() / 1000).toFixed(3).padStart(9)} ${line}`, kind),
  );
  const { random, agent, installs, servers } = world;
  const [faults, actions] = [weighted(FAULTS), weighted(USER_ACTIONS)];
  const say = (line) => tell(`${(time.now() / 1000).toFixed(3).padStart(9)} ${line}`, "step");
  async function remedyAndCheck() {
    say("The user does what the installs ask");
    await remedy(world);
    await calm(world, "progress", async () => {
      // An install learns of the plugin's rows only when it is about to send.
      for (const install of installs) await install.command("acceptAll");
      return findStalled(world, true);
    });
    await calm(world, "truth", () => findUnreported(world));
    await calm(world, "progress", () => findUnfinished(world, true));
    await calm(world, "safety", () => findLost(world));
  }
  try {
    await time.pass(1000);
    for (const install of installs) await connect(install, servers[0], servers[0].addresses[0]);
    for (const project of PROJECTS) void agent.turn(agent.open(project, random.pick(project.folders)));
    for (const name of ["claude", "codex"]) void agent.turn(agent.openJsonlSession(name));
    for (let step = 0; step < STEPS; step++) {
      const [[name, does], install] = [random.pick(random.below(3) < 2 ? faults : actions), random.pick(installs)];
      say(`${install.name}: ${name}`);
      const detail = await does(world, install, (await serverOf(world, install)) ?? servers[0]);
      if (typeof detail === "string") say(`  ${detail}`);
      if (random.oneIn(4)) say(`${install.name}: ${await askAsAgent(world, install)}`);
      world.troubledAt = time.now();
      await time.pass(random.pick([0, 50, 500, 3000, 3000, 3000, 6000, 6000, 10_000, 30_000]));
      await check(world);
    }
    say("The faults stop");
    await calm(world, "progress", () => findStalled(world, false), random.oneIn(4) ? 15 * MINUTE : 0);
    await remedyAndCheck();
    // Few sessions reach a server during the faults, so most withdrawals are tested afterwards.
    for (let round = 0; round < WITHDRAWALS; round++) {
      const [kind, install] = [random.pick(["take back", "replace", "replace"]), random.pick(installs)];
      say(`${install.name}: ${kind} ${await withdrawing(kind)(world, install, await serverOf(world, install))}`);
      world.troubledAt = time.now();
      await time.pass(random.pick([500, 30_000, 150_000]));
      await check(world);
    }
    await calm(world, "progress", () => findStalled(world, false));
    await remedyAndCheck();
    // During the faults, a restore seldom follows a backup closely enough to be checked.
    if (random.oneIn(3)) {
      say("The profiles are lost, and one is restored");
      await loseProfileAfterBackup(world);
      world.troubledAt = time.now();
      await remedyAndCheck();
    }
    return {
      faults: world.faults,
      deletions: world.deletions,
      given: world.given,
      queries: world.queries,
      messages: agent.messages.size,
      trace: world.trace.digest("hex").slice(0, 16),
    };
  } catch (error) {
    for (const { name, page } of installs)
      for (const table of ["meta", "sessions", "outbox", "links", "logs"])
        for (const { info: _, ...row } of await page[table].toArray())
          tell(`${name} ${table} ${JSON.stringify(row)}`, "state");
    throw error;
  } finally {
    for (const install of installs) install.kill();
    await time.pass(0);
  }
}

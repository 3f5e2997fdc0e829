// The faults. Each is `[weight, action]`. A fault that waits for a request is counted when it hits one.
import { POISON } from "./agent.ts";
import { NETWORK_FAULTS, REQUESTS } from "./server.ts";

const HOUR = 3_600_000;

/** Makes an install send something, so that a fault which waits for a request hits one. */
function provoke({ agent, random, time }, install, session = random.pick(agent.sessions.filter(({ gone }) => !gone))) {
  if (!session || session.gone) return;
  void agent
    .turn(session)
    .then(() => time.sleep(2000))
    .then(() => install.service?.tabsClosed([session.id]).catch(() => {}));
}

const counted = (does) => (world, install, server) => {
  world.faults++;
  return does(world, install, server);
};

function onRequest(world, install, server, networkFault, onMet = () => {}) {
  const request = world.random.pick(["append", ...Object.keys(REQUESTS)]);
  server.armed.push({ request, networkFault, onMet: () => (world.faults++, onMet()) });
  provoke(world, install);
  return `${networkFault ?? ""} at the next ${request}`;
}

export const FAULTS = {
  "a request goes wrong": [
    30,
    (world, install, server) => onRequest(world, install, server, world.random.pick(Object.keys(NETWORK_FAULTS))),
  ],
  // Two faults that would seldom meet by chance. Together they could archive a message twice.
  "a late commit arrives just after an append that was repeated": [
    4,
    (world, install, server) => {
      const session = world.random.pick(world.agent.sessions.filter(({ gone }) => !gone));
      const onMet = () => (world.faults++, provoke(world, install, session));
      server.armed.push({ request: "commit", meetsNextAppend: true, onMet });
      provoke(world, install, session);
    },
  ],
  "the background dies in mid-request": [
    8,
    (world, install, server) =>
      onRequest(world, install, server, world.random.pick([undefined, "late"]), () =>
        install.kill(world.random.pick([100, 30_000, 200_000])),
      ),
  ],
  "the background dies": [3, counted(({ random }, install) => install.kill(random.below(60_000)))],
  "the disk fills up": [
    4,
    counted(({ time, random }, install) => {
      install.fullUntil = time.now() + random.below(90_000);
      install.failedWriteAt = undefined;
      if (random.oneIn(2)) install.loseConnection();
    }),
  ],
  "the clock jumps": [
    5,
    counted(({ random }, install) => {
      const skew = random.pick([0, 0, -24 * HOUR, -HOUR, -30_000, 200_000, 12 * HOUR]);
      install.skew = skew;
      return `to ${skew / 1000} s`;
    }),
  ],
  "the clock jumps in mid-request": [
    2,
    (world, install, server) =>
      onRequest(world, install, server, "late", () => world.time.sleep(3000).then(() => (install.skew += HOUR))),
  ],
  "the stream is cut": [4, counted(({ agent }) => agent.engine.cut())],
  "the engine is out of reach": [
    2,
    counted(({ agent, time, random }) => {
      agent.downUntil = time.now() + random.below(60_000);
      agent.engine.cut();
    }),
  ],
  "the server is down": [
    3,
    counted(({ time, random }, _, server) => void (server.downUntil = time.now() + random.below(120_000))),
  ],
  "a session's live file is torn": [
    2,
    counted(({ random }, _, { memory }) => {
      const name = random.pick([...memory.sessions.keys()]);
      if (name) memory.tear(name, random.pick(["live file", "metadata"]));
      return name;
    }),
  ],
  "the server loses a session": [
    1,
    counted(({ agent, random }, _, server) => {
      const { id } = random.pick(agent.sessions);
      server.lost.add(id);
      for (const name of server.memory.sessions.keys()) if (name.includes(id)) server.memory.sessions.delete(name);
      return id;
    }),
  ],
  "an earlier release has jammed the vault": [
    1,
    counted((_, __, { memory }) => void ["oc-old", "oc-older"].map((owner) => memory.vault.put(owner, "[masked]"))),
  ],
  "the server rejects one message": [
    1,
    counted(({ agent, random }, _, server) => {
      server.refusesPoison = random.pick([400, 429, 500]);
      void agent.turn(random.pick(agent.sessions), POISON);
    }),
  ],
  "the key is changed on the server": [1, counted(({ time }, _, server) => void (server.key = `key-of-${time.now()}`))],
};

// The user's actions. Each is `[weight, action]`.

import { gunzipSync } from "node:zlib";
import * as v from "valibot";
import { createLineSchema, HeaderSchema } from "../../lib/data/model/backup-format.ts";
import { backUp } from "../../lib/data/write-backup.ts";
import { configAfterRestore } from "../../lib/settings/after-restore.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { createRestorer } from "../../lib/store/data/restore.ts";
import { PROJECTS } from "./agent.ts";
import { createInstall } from "./install.ts";
import { withdrawing } from "./withdrawals.ts";

const anySession = ({ agent, random }) => random.pick(agent.sessions);
const quietSession = ({ agent, random }) =>
  random.pick(agent.sessions.filter(({ busy, gone, info }) => !busy && !gone && !info.parentID));

/**
 * A command that fails may or may not have taken effect, so the checks require only the rules that apply both before
 * and after it.
 */
async function saveSettings(install, patch, during, after) {
  Object.assign(install.rules, during);
  if (await install.command("saveSettings", patch)) Object.assign(install.rules, after);
  return JSON.stringify(patch);
}

export async function connect(install, server, url, history) {
  const login = { url, account: "", user: "", key: server.key };
  // A replacement that is under way still sends again what the server had.
  const replacing = await install.page.sessions
    .filter(({ withdrawing }) => withdrawing?.kind === "replace")
    .primaryKeys();
  const recorded = await install.recordedIds(({ sessionId }) => !replacing.includes(sessionId));
  if (history === "all") install.rules.beforeConnecting.clear();
  const outcome = (await install.command("connectMemory", login, history))?.value.outcome;
  if (outcome === "connected" && history === "from-now")
    for (const id of recorded) install.rules.beforeConnecting.add(id);
  return outcome;
}

/** A repair is the user's consent to send again what the server had, however old it is. */
export function repair(install, server, { id, messages }) {
  for (const message of server.lost.has(id) ? messages : []) install.rules.beforeConnecting.delete(message.id);
  return install.command("repair", id);
}

async function takeBackup(install) {
  const { bytes } = await backUp(install.page, install.now(), () => {});
  const [header, ...lines] = String(gunzipSync(await new Response(bytes).arrayBuffer()))
    .trim()
    .split("\n");
  const pending = await install.recordedIds(({ state }) => state === "pending");
  const { rules, history, skew } = install;
  return { header, lines, pending, skew, at: install.now(), ...structuredClone({ rules, history }) };
}

/** Restores as the settings page does, but without a file, because decompression does not follow the virtual clock. */
async function restore({ time }, install, backup, withSettings) {
  const header = v.parse(HeaderSchema, JSON.parse(backup.header));
  const { config } = header;
  const { rules, history } = install;
  history.restored = true;
  for (const id of backup.history.keptLocal) history.keptLocal.add(id);
  for (const id of backup.history.deleted) history.deleted.add(id);
  install.isOwed = () => false;
  if (!(await install.command("beginRestore", config))) return;
  rules.paused ||= backup.rules.paused;
  rules.masksTickets ||= backup.rules.masksTickets;
  rules.localProjects = [...rules.localProjects, ...backup.rules.localProjects];
  rules.chosen ??= backup.rules.chosen;
  const write = async () => {
    const after = configAfterRestore(await readConfig(install.page), config, withSettings);
    const [restorer, schema] = [
      await createRestorer(install.page, { header, after }, install.now()),
      createLineSchema(),
    ];
    for (const line of backup.lines) await restorer.add(v.parse(schema, JSON.parse(line)), line.length);
  };
  if (!(await time.until(write()))) throw new Error("The restore failed");
  for (const id of backup.rules.keptLocal) rules.keptLocal.add(id);
  for (const id of backup.rules.letGo) rules.letGo.add(id);
  return install.command("finishRestore", config, withSettings);
}

async function keepLocal(install, id, keep) {
  if (!(await install.page.sessions.get(id))) return "nothing";
  if (keep) install.history.keptLocal.add(id);
  else install.rules.letGo.add(id);
  if ((await install.command("keepLocal", id, keep)) && keep) install.rules.keptLocal.add(id);
  return `${id} ${keep}`;
}

async function reinstall(world, old, decideToRestore) {
  const { installs, time, random, backup, servers } = world;
  old.removed = true;
  old.kill();
  const install = createInstall(world, `${old.name}'`, random.oneIn(2));
  installs[installs.indexOf(old)] = install;
  await time.pass(1000);
  const restores = decideToRestore();
  if (restores && (await restore(world, install, backup, true))) {
    for (const id of backup.rules.deleted) install.rules.deleted.add(id);
    const isSinceBackup = ({ session, created }) => session.transcript && backup.skew === 0 && created > backup.at;
    install.isOwed = (message) => backup.pending.includes(message.id) || isSinceBackup(message);
  }
  install.hasCompanion = true;
  await install.command("wake");
  await connect(install, servers[0], servers[0].addresses[0], restores ? undefined : "all");
  return restores ? "from the backup" : "empty";
}

/**
 * The turns between a backup and its restore must still reach the server, and no other install is left to send them.
 */
export async function loseProfileAfterBackup(world) {
  const { agent, installs, time } = world;
  world.backup = await takeBackup(installs[0]);
  for (const install of installs) {
    install.removed = true;
    install.kill();
  }
  installs.length = 1;
  await time.pass(1000);
  await time.until(agent.turn(agent.openJsonlSession("claude")));
  await time.pass(1000);
  await reinstall(world, installs[0], () => true);
}

export const USER_ACTIONS = {
  "starts a session": [
    3,
    ({ agent, random }) => {
      const project = random.pick(PROJECTS);
      void agent.turn(agent.open(project, random.pick(project.folders)));
    },
  ],
  "starts a session in Claude Code or Codex": [
    2,
    ({ agent, random }) => void agent.turn(agent.openJsonlSession(random.pick(["claude", "claude", "codex"]))),
  ],
  "starts a session that the plugin captures": [
    2,
    ({ agent, random }) => {
      const project = random.pick(PROJECTS);
      const session = random.oneIn(2) ? agent.openJsonlSession("claude") : agent.open(project, project.folders[0]);
      void agent.turn(Object.assign(session, { captured: true, wasCaptured: true }));
      return session.id;
    },
  ],
  "continues after the plugin's rows": [2, (_, install) => install.command("acceptAll")],
  "keeps a session of Claude Code's local, perhaps before its first answer, and copies it": [
    2,
    async ({ agent, random, time }, install) => {
      const session = agent.openJsonlSession("claude");
      await (random.oneIn(2) ? agent.stopBeforeAnswer(session) : time.until(agent.turn(session)));
      await time.pass(500);
      await keepLocal(install, session.id, true);
      const copy = agent.fork(session);
      void agent.turn(copy);
      return `${session.id} ${copy.name}`;
    },
  ],
  "goes on in a session": [8, (world) => void world.agent.turn(anySession(world))],
  "closes its tab in every browser": [
    8,
    (world) => {
      const { id } = anySession(world);
      for (const { service } of world.installs) service?.tabsClosed([id]).catch(() => {});
      return id;
    },
  ],
  "presses Flush now": [3, (_, install) => install.command("flush")],
  "presses Verify": [1, (world, install) => install.command("verify", anySession(world).id)],
  "presses Repair": [2, (world, install, server) => repair(install, server, anySession(world))],
  "forks a session": [
    3,
    (world) => {
      const origin = quietSession(world);
      if (origin) void world.agent.turn(world.agent.fork(origin));
      return origin?.id;
    },
  ],
  "runs a subagent": [
    1,
    (world) => {
      const { project, info } = world.random.pick(world.agent.sessions.filter(({ transcript }) => !transcript));
      void world.agent.turn(world.agent.open(project, info.directory, { parentID: info.id }));
    },
  ],
  "deletes a session in the engine": [
    1,
    (world) => {
      const session = quietSession(world);
      if (session) world.agent.remove(session);
      return session?.id;
    },
  ],
  "deletes a session in Keptlog": [
    1,
    async (world, install, server) => {
      const [{ id }, onServer] = [anySession(world), world.random.oneIn(3)];
      const recorded = await install.recordedIds(({ sessionId }) => sessionId === id);
      const isInFamily = ({ info, id: own }) =>
        own === id || (info.parentID && isInFamily(world.agent.sessions.find((other) => other.id === info.parentID)));
      for (const member of world.agent.sessions.filter(isInFamily)) install.history.deleted.add(member.id);
      if (onServer) server.lost.add(id);
      if (await install.command("deleteSession", id, onServer))
        for (const message of recorded) install.rules.deleted.add(message);
      return `${id} ${onServer}`;
    },
  ],
  "keeps a session local, or lets it go": [
    4,
    (world, install) => {
      const { id } = anySession(world);
      return keepLocal(install, id, !install.rules.keptLocal.delete(id));
    },
  ],
  "takes a session back": [3, withdrawing("take back")],
  "replaces a session": [5, withdrawing("replace")],
  "changes the local projects": [
    4,
    ({ random }, install) => {
      const next = PROJECTS.filter(() => random.oneIn(4)).map(({ id, rules }) => [id, random.pick(rules)]);
      const lasting = install.rules.localProjects.filter(([id]) => next.some(([other]) => other === id));
      return saveSettings(
        install,
        { localProjects: next.map(([, rule]) => rule) },
        { localProjects: lasting },
        { localProjects: next },
      );
    },
  ],
  "changes the chosen projects": [
    2,
    ({ random }, install) => {
      const next = random.oneIn(3) ? PROJECTS.filter(() => !random.oneIn(3)) : undefined;
      const patch = { onlyChosen: !!next, chosenProjects: next?.map(({ folders }) => folders[0]) ?? [] };
      return saveSettings(install, patch, { chosen: undefined }, { chosen: next?.map(({ id }) => id) });
    },
  ],
  "changes the mask patterns": [
    3,
    ({ random }, install) => {
      const maskPatterns = random.pick([[], ["/ACME-\\d{6}/i"], ["/ACME-\\d{6}/i", "Work\\w+"]]);
      const masksTickets = maskPatterns.length > 0;
      return saveSettings(
        install,
        { maskPatterns },
        { masksTickets: masksTickets && install.rules.masksTickets },
        { masksTickets },
      );
    },
  ],
  "pauses or resumes": [
    3,
    ({ random }, install) => {
      const paused = !install.rules.paused && random.oneIn(3);
      return saveSettings(install, { paused }, { paused: false }, { paused });
    },
  ],
  "connects at some address": [
    5,
    async ({ random, servers }, install) => {
      const server = servers[Number(random.oneIn(5))];
      const [url, history] = [
        random.pick(server.addresses),
        random.pick([undefined, undefined, undefined, "all", "from-now"]),
      ];
      const outcome = await connect(install, server, url, history);
      const answer = outcome === "ask" ? random.pick(["all", "all", "from-now"]) : undefined;
      return `${url} ${history}: ${answer ? `${answer}, ${await connect(install, server, url, answer)}` : outcome}`;
    },
  ],
  "resumes, and enters the right key": [
    8,
    async (_, install, server) => {
      await saveSettings(install, { paused: false }, { paused: false }, {});
      const { connection } = await readConfig(install.page);
      if (!connection || server.key !== install.key())
        await connect(install, server, connection?.url ?? server.addresses[0]);
    },
  ],
  disconnects: [1, (_, install) => install.command("disconnectMemory")],
  "makes a backup": [2, async (world, install) => void (world.backup = await takeBackup(install))],
  "restores the backup": [
    1,
    (world, install) => world.backup && !install.isFull() && restore(world, install, world.backup, false),
  ],
  "installs anew": [1, (world, old) => reinstall(world, old, () => world.backup && world.random.oneIn(2))],
};

// Checks the four promises (safety, privacy, truth and progress) against what the agent said, what the user asked for,
// and the servers' archives.

import { explainState, whyPending } from "../../lib/delivery/model/explain-state.ts";
import { activeAlerts } from "../../lib/status/alerts/list.ts";
import { verdictOf } from "../../lib/status/verdict.ts";
import { readConfig } from "../../lib/store/core/meta.ts";
import { readDeliveryStatus, readOverview } from "../../lib/store/status/overview.ts";
import { allMessages } from "../fakes/stored.ts";
import { HIDDEN, idsSaidIn, POISON, SECRET, TICKET } from "./agent.ts";

const MINUTE = 60_000;
/**
 * An idle session waits 5.5 minutes, a dead background 3.5, an unanswered request 2, and a dead holder of the server
 * lock 2.
 */
const MAX_VALID_WAIT_MS = 13 * MINUTE;

export class Broken extends Error {
  constructor(promise, what) {
    super(`${promise}: ${what}`);
    this.promise = promise;
  }
}

const lineOf = (session) => (session.origin ? [session, ...lineOf(session.origin)] : [session]);

function isKeptLocal({ keptLocal, letGo }, session) {
  const decided = lineOf(session).find(({ id }) => keptLocal.has(id) || letGo.has(id));
  return !!decided && keptLocal.has(decided.id);
}

/** The rules about when and where to send do not bind what an agent is given. */
const ONLY_FOR_SENDING = ["delivery is paused", "it is from before connecting", "it is a subagent's"];

function ruleCovering(rules, { id, session, isCopy }, ignored = []) {
  const project = session.project.id;
  const reasons = {
    "delivery is paused": rules.paused,
    "its project is local": rules.localProjects.some(([local]) => local === project),
    "its project is not chosen": rules.chosen && !rules.chosen.includes(project),
    "its session is kept local": isKeptLocal(rules, session),
    "it was deleted": rules.deleted.has(id),
    "it is from before connecting": rules.beforeConnecting.has(id),
    "it is a subagent's": session.info.parentID,
    "it is a fork's copy": isCopy,
  };
  return Object.keys(reasons).find((reason) => reasons[reason] && !ignored.includes(reason));
}

const leakIn = ({ masksTickets }, text) =>
  [SECRET, HIDDEN, ...(masksTickets ? [TICKET] : [])].find((hidden) => text.includes(hidden));

/** Checks what an agent that works in a session was given. Returns the number of messages in it. */
export function checkGiven({ agent }, { name, rules }, asking, reply) {
  const text = JSON.stringify(reply);
  const leaked = leakIn(rules, text);
  if (leaked) throw new Broken("privacy", `${name} gave an agent ${leaked}`);
  for (const id of idsSaidIn(text)) {
    const message = agent.messages.get(id);
    const isOwn = message.session.project === asking.project;
    const rule = isOwn ? ruleCovering(rules, message, ONLY_FOR_SENDING) : "it is another project's";
    if (rule) throw new Broken("privacy", `${name} gave ${id} to an agent in ${asking.id}, though ${rule}`);
  }
  return idsSaidIn(text).length;
}

/**
 * Checks each request as it leaves a browser. A text's privacy depends on the session where it was first said, even in
 * a copy.
 */
export function checkPrivacy({ agent }, install, url, body = "") {
  const leaked = leakIn(install.rules, body) ?? body.match(/keptlog-history/)?.[0];
  if (leaked) throw new Broken("privacy", `${install.name} sent ${leaked}`);
  for (const [, id] of body.matchAll(/query-of-([\w-]+)/g)) {
    const rule = ruleCovering(install.rules, { session: agent.sessions.find((session) => session.id === id) });
    if (rule) throw new Broken("privacy", `${install.name} sent a prompt of ${id} as a query, though ${rule}`);
  }
  const sources = ((body && JSON.parse(body).messages) || []).flatMap((row) => row.source_message_ids);
  for (const id of [...sources.filter((one) => agent.messages.has(one)), ...idsSaidIn(url + body)]) {
    const rule = ruleCovering(install.rules, agent.messages.get(id));
    if (rule) throw new Broken("privacy", `${install.name} sent ${id}, though ${rule}`);
  }
}

export async function serverOf({ servers }, install) {
  const { connection } = await readConfig(install.page);
  return servers.find(({ addresses }) => addresses.includes(connection?.url));
}

/** The messages that the archives hold whole, in their order there. */
const wholeIn = (server, sessionId) => idsSaidIn(JSON.stringify(server.archived(sessionId)));

/** The plugin's rows count too, once the user has accepted them. */
const isOn = (server, { id, session }) =>
  wholeIn(server, session.id).includes(id) || idsSaidIn(JSON.stringify(server.captured(session))).includes(id);

/** An install's stored messages, keyed by their ids in the simulation. */
const recordedBy = async ({ agent }, { page }) =>
  new Map((await allMessages(page)).map((own) => [agent.saidAs(own)?.id, own]));

export async function checkSafety(world) {
  const { agent, servers, installs, mayComeLate } = world;
  const stored = await Promise.all(installs.map((install) => recordedBy(world, install)));
  // A message that one install once held back may follow later ones.
  for (const [i, { history, page }] of installs.entries()) {
    const { installedAt } = await readConfig(page);
    for (const { id, session, created } of agent.messages.values()) {
      const own = stored[i].get(id);
      const isPassedOver = own ? own.state === "local" && own.digests.length > 0 : created < installedAt;
      if (history.deleted.has(session.id) || isPassedOver) mayComeLate.add(id);
    }
  }
  for (const server of servers)
    for (const { id: sessionId, wasCaptured } of agent.sessions) {
      const ids = wholeIn(server, sessionId);
      const doubled = ids.find((id, i) => ids.indexOf(id) < i || agent.messages.get(id).session.id !== sessionId);
      if (doubled) throw new Broken("safety", `${doubled} of ${sessionId} is doubled on ${server.addresses[0]}`);
      const ordered = server.lost.has(sessionId) || wasCaptured ? [] : ids;
      const late = ordered.find((id, i) => !mayComeLate.has(id) && ordered.slice(0, i).some((earlier) => earlier > id));
      if (late) throw new Broken("safety", `${late} of ${sessionId} is out of order on ${server.addresses[0]}`);
    }
  for (const [i, install] of installs.entries()) {
    const server = await serverOf(world, install);
    for (const [id, { sessionId, state, interrupted }] of server ? stored[i] : [])
      if (
        state === "committed" &&
        !interrupted &&
        !server.lost.has(sessionId) &&
        !(id && isOn(server, agent.messages.get(id)))
      )
        throw new Broken("safety", `${install.name} calls ${id} of ${sessionId} committed, and no archive holds it`);
  }
}

/** A problem that is evident from outside the install, and which its status must therefore report. */
async function evidentProblem(world, install) {
  const { time } = world;
  const server = await serverOf(world, install);
  const isCutOff = server && (server.downUntil > time.now() || server.key !== install.key());
  install.cutOffAt = isCutOff && install.cutOffFrom === server ? install.cutOffAt : time.now();
  install.cutOffFrom = isCutOff ? server : undefined;
  if (!server || install.rules.paused) return "nothing is being delivered";
  if (install.isFull() && install.failedWriteAt < time.now() - 3000) return "its disk is full";
  return time.now() - install.cutOffAt > 3 * MINUTE && time.now() - world.troubledAt > 3 * MINUTE
    ? "the server is out of reach"
    : undefined;
}

export async function checkTruth(world) {
  const { time, agent } = world;
  for (const install of world.installs) {
    const { page, storageProblem, name } = install;
    const logged = await page.logs
      .where(":id")
      .above(install.lastLogId ?? 0)
      .toArray();
    install.lastLogId = logged.at(-1)?.id ?? install.lastLogId;
    const fault = logged.find(({ code }) => code === "internal.error");
    if (fault) throw new Broken("truth", `${name} logged an internal error: ${fault.message}`);
    const trouble = await evidentProblem(world, install);
    if (!install.service || verdictOf({ ...(await readOverview(page)), storageProblem }).level !== "ok") continue;
    if (trouble) throw new Broken("truth", `${name} shows a good status, though ${trouble}`);
    for (const { id, counts } of await page.sessions.toArray()) {
      const since = Math.max(world.troubledAt, agent.sessions.find((session) => session.id === id).activeAt);
      const isStuck = async () =>
        time.now() - since > MAX_VALID_WAIT_MS ||
        whyPending(await readDeliveryStatus(page, id), true).includes("blocked");
      if (counts.pending > 0 && (await isStuck()))
        throw new Broken("truth", `${name} shows a good status, though ${id} is stuck`);
    }
  }
}

/** The reasons for waiting that only the user can resolve, each with the condition under which it is true. */
function validWaits(install, server, session) {
  const isPoisoned = server?.refusesPoison && session.messages.some(({ said }) => said === POISON);
  return {
    "no memory server connected": !server,
    "delivery is paused": true,
    "the server refuses the key": server?.key !== install.key(),
    "the server rejects it": isPoisoned,
    "blocked by a rejected message": isPoisoned,
    "waiting to see whether another browser's request arrived": isPoisoned,
    "missing on the server": server?.lost.has(session.id),
    "blocked by messages that the server has lost": server?.lost.has(session.id),
    "blocked: the server spoils each new memory session":
      server?.memory.sessions.get(`${session.name}__g3`) || server?.lost.has(session.id),
    "another browser is replacing this session": server?.lost.has(session.id),
    "blocked by another writer": session.wasCaptured,
    "its project is not known yet": session.gone,
  };
}

/** Finds a pending message that has no valid reason to wait. */
export async function findStalled(world, isRemedied) {
  for (const install of world.installs) {
    const server = await serverOf(world, install);
    for (const message of await install.page.messages.orderBy("pendingAt").toArray()) {
      const reason = explainState(message, await readDeliveryStatus(install.page, message.sessionId));
      const waits = validWaits(
        install,
        server,
        world.agent.sessions.find(({ id }) => id === message.sessionId),
      );
      if (isRemedied || !waits[reason])
        return `${message.id} of ${message.sessionId} is still pending in ${install.name}: ${reason}`;
    }
  }
  return undefined;
}

/**
 * Run when all is idle. Finds a message that is not recorded, or not archived although the user never kept it local.
 */
export async function findLost(world) {
  for (const install of world.installs) {
    const { page, history, name } = install;
    const recorded = await recordedBy(world, install);
    const [server, { installedAt, connection, settings }] = [await serverOf(world, install), await readConfig(page)];
    for (const message of world.agent.messages.values()) {
      const { id, session, created } = message;
      if (created < installedAt || session.gone || history.deleted.has(session.id)) continue;
      if (message.isCopy && lineOf(session).some((origin) => history.deleted.has(origin.id))) continue;
      const own = recorded.get(id);
      if (!own) return `${name} never recorded ${id} of ${session.id}`;
      const isAmongKin = (ids) =>
        world.agent.sessions.some((other) => ids.has(other.id) && lineOf(other).at(-1) === lineOf(session).at(-1));
      const mayBeLocal =
        ruleCovering(install.rules, message) ||
        isAmongKin(history.keptLocal) ||
        isAmongKin(world.takenBack) ||
        created < connection.sendFrom ||
        ((history.restored || session.transcript) && own.imported && !install.isOwed(message)) ||
        settings.localProjects.some((rule) => session.project.rules.includes(rule)) ||
        (settings.onlyChosen && !settings.chosenProjects.includes(session.project.folders[0]));
      if (!mayBeLocal && !isOn(server, message))
        return `${id} of ${session.id} is ${own.state} in ${name}, and in no archive`;
    }
  }
  return undefined;
}

/** Run when all is idle. Finds a private session that the plugin has sent, and that an install does not report. */
export async function findUnreported(world) {
  for (const install of world.installs) {
    const [server, { rules }] = [await serverOf(world, install), install];
    const told = activeAlerts(await readOverview(install.page)).some(
      ({ kind }) => kind === "exposed" || kind === "mismatch",
    );
    for (const session of world.agent.sessions.filter((one) => server.captured(one).length > 0)) {
      const own = await install.page.sessions.get(session.id);
      const isPrivate =
        rules.keptLocal.has(session.id) || rules.localProjects.some(([id]) => id === session.project.id);
      const isReadable = !server.memory.sessions.get(session.name).torn;
      if (own && isPrivate && isReadable && !own.withdrawing && !(own.foreignRows && told))
        return `${install.name} does not say that the server holds the private ${session.id}`;
    }
  }
  return undefined;
}

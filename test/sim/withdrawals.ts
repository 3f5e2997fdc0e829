// Take-backs and replacements under faults, and the checks of their results on the server.

import { readConfig } from "../../lib/store/core/meta.ts";
import { sessionsWithdrawing } from "../../lib/store/core/sessions.ts";
import { Broken, serverOf } from "./checks.ts";
import { NETWORK_FAULTS } from "./server.ts";

const notesIn = (text) => JSON.parse(text || "{}").withdrawn ?? {};
const withdrawalOf = (server, id) => notesIn(server.memory.note)[id];

/** Withdraws a session as the dialog does, with every offered memory selected. */
async function withdraw(world, install, server, { id, messages }, kind, beforeAgreeing = () => {}) {
  const review = (await install.command("reviewWithdrawal", id, kind))?.value;
  const offered = review && (await install.command("offerMemories", [{ sessionId: id, holding: [] }]))?.value;
  if (!offered) return "no review";
  const { rules } = install;
  server.lost.add(id);
  if (kind === "take back") world.takenBack.add(id);
  else {
    for (const message of messages) rules.beforeConnecting.delete(message.id);
    if (world.takenBack.has(id)) rules.keptLocal.delete(id), rules.letGo.add(id);
  }
  beforeAgreeing();
  const consent = { sessionId: id, agreed: review.agreed, vault: review.vault, memories: offered };
  if ((await install.command("withdraw", kind, [consent])) && kind === "take back") rules.keptLocal.add(id);
  return `${id}, leaving ${review.lostRows.length} of ${review.rows} rows behind`;
}

/** Most of these withdrawals are hit by a kill, or by a delete request that fails. */
export const withdrawing = (kind) => (world, install, server) => {
  const { random, agent } = world;
  const delivered = agent.sessions.filter(
    (session) =>
      server.archived(session.id).length + server.captured(session).length > 0 || withdrawalOf(server, session.id),
  );
  const session = random.pick(delivered) ?? agent.sessions[0];
  return withdraw(world, install, server, session, kind, () => {
    // Meanwhile the user continues the session, and every browser tries to send the new turn.
    if (random.oneIn(2))
      void agent
        .turn(session)
        .then(() => world.installs.map(({ service }) => service?.tabsClosed([session.id]).catch(() => {})));
    if (!random.oneIn(3)) install.killAtRequest = 1 + random.below(60);
    if (random.oneIn(2))
      server.armed.push({
        request: "delete",
        networkFault: random.oneIn(3) ? random.pick(Object.keys(NETWORK_FAULTS)) : "late",
        onMet: () => world.faults++,
      });
  });
};

/** Checks each request as it leaves. Returns a function to call if the server receives it. */
export function watchWithdrawals(world, install, server, url, { method, body }) {
  const { operations: [written] = [], messages } = JSON.parse(body ?? "{}");
  const sent = written?.content_base64 && Buffer.from(written.content_base64, "base64").toString();
  for (const { id } of Object.values(notesIn(sent))) if (!world.authors.has(id)) world.authors.set(id, install);
  const [, name, id] = url.match(/\/sessions\/(\w\w-(.*?)(?:__g\d+)?)(?:\/|$)/) ?? [];
  const note = id && withdrawalOf(server, id);
  const isAuthor = note && world.authors.get(note.id) === install;
  if (messages && note && (note.kind === "take back" || !(note.done || isAuthor)))
    throw new Broken("privacy", `${install.name} sent to ${name}, whose note says ${JSON.stringify(note)}`);
  if (method !== "DELETE" || !isAuthor || note.done) return undefined;
  world.deletions++;
  return () => world.removed.push({ install, id, rows: server.memory.archived(name).map((row) => row.id) });
}

/** Whatever a take-back or a replacement deletes has been copied first. */
export async function checkCopies({ removed }) {
  for (const { install, id, rows } of removed.splice(0)) {
    if (install.history.deleted.has(id)) continue;
    const copied = (await install.page.copies.toArray()).map(({ text }) => text).join();
    const lost = rows.find((row) => !copied.includes(`"${row}"`));
    if (lost) throw new Broken("safety", `${install.name} deleted ${lost} of ${id}, and has no copy of it`);
  }
}

async function jobsOf(install) {
  const { connection } = await readConfig(install.page);
  return sessionsWithdrawing(install.page, connection?.destination ?? "");
}

/** Restarts a withdrawal from another install, if its own install is gone or has moved to another server. */
export async function takeOverAbandoned(world, install, server) {
  for (const [id, note] of Object.entries(notesIn(server.memory.note))) {
    const author = world.authors.get(note.id);
    const isInHand = !author.removed && (await jobsOf(author)).some(({ withdrawing }) => withdrawing.id === note.id);
    const session = world.agent.sessions.find((other) => other.id === id);
    if (!note.done && !isInHand) await withdraw(world, install, server, session, note.kind);
  }
}

/**
 * Run when all is idle. Finds a withdrawal that has not ended, or a taken-back session that is still on the server or
 * committed.
 */
export async function findUnfinished(world, isRemedied) {
  for (const install of world.installs) {
    const server = await serverOf(world, install);
    const mayRemain = isRemedied ? ["stopped"] : ["stopped", "sending"];
    const job = (await jobsOf(install)).find(({ withdrawing }) => !mayRemain.includes(withdrawing.step));
    if (job) return `${install.name} has not finished ${JSON.stringify(job.withdrawing)} of ${job.id}`;
    for (const [id, { kind, done }] of Object.entries(notesIn(server.memory.note))) {
      if (kind !== "take back" || !done) continue;
      if (server.archived(id).length > 0) return `${id} was taken back, and is still on the server`;
      if ((await install.page.sessions.get(id))?.counts.committed)
        return `${install.name} calls ${id} committed, though it was taken back`;
    }
  }
  return undefined;
}

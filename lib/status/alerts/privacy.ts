// The alerts about content that is, or may end up, where it should not be.

import { describeSentWrongly, leftoverSecrets } from "../../delivery/model/exposure";
import { linkBlockerOf } from "../../delivery/model/link";
import { plural } from "../../format/plural";
import { isTypedWrapper } from "../../privacy/local";
import { agentWith } from "../../sources/agents";
import type { SessionId } from "../../transcript/ids";
import type { Overview } from "../overview";
import { openSession, openSettings } from "../problem";
import type { Alert } from "./alert";
import { createAlert, sessionAlert } from "./alert";

const SEE_ALL = openSettings("privacy", "See them all");

interface Captured {
  id: SessionId;
  since: number;
  isPrivate: boolean;
}

function ofOneAgent(overview: Overview, agent: string, captured: Captured[]): Alert[] {
  const [exposed, paused] = [true, false].map((wanted) => captured.filter((one) => one.isPrivate === wanted));
  const [first] = captured;
  if (!first || !exposed || !paused) return [];
  const kind = paused.length > 0 ? "mismatch" : "exposed";
  // Each further private session raises the alert again. A further paused session does not.
  const times = (exposed.length > 0 ? exposed : paused).map(({ since }) => since);
  const since = exposed.length > 0 ? Math.max(...times) : Math.min(...times);
  if (captured.length === 1) {
    const what = first.isPrivate
      ? "is private, but the memory server holds it: something else has sent it, probably the plugin."
      : "something else writes to its memory, so its delivery is paused.";
    return [sessionAlert(overview, first.id, kind, { what, since, remedy: openSession(first.id) })];
  }
  const results = [
    exposed.length > 0 && `the memory server holds ${plural(exposed.length, "private session")}`,
    paused.length > 0 && `the delivery of ${plural(paused.length, "session")} is paused`,
  ];
  const what = `something else, probably the plugin, captures its sessions, so ${results.filter(Boolean).join(", and ")}.`;
  return [createAlert(kind, agent, { id: `${agent} ${since}`, what, since, remedy: SEE_ALL })];
}

/** One alert for each agent, because a single plugin is the cause. */
function captures(overview: Overview): Alert[] {
  const { mismatched, exposed, sessions, config } = overview;
  const all = new Map<SessionId, Captured>();
  for (const { sessionId: id, mismatchSince = config.installedAt } of mismatched.filter(
    (link) => linkBlockerOf(link) === "strangers",
  ))
    all.set(id, { id, since: mismatchSince, isPrivate: false });
  for (const { id, foreignRows } of exposed)
    if (foreignRows) all.set(id, { id, since: foreignRows.since, isPrivate: true });
  const captured = [...all.values()].filter(({ id }) => !overview.withdrawing.some((one) => one.id === id));
  const agentOfSession = ({ id }: Captured): string => agentWith(sessions.get(id)?.format).agent;
  return [...new Set(captured.map(agentOfSession))].flatMap((agent) =>
    ofOneAgent(
      overview,
      agent,
      captured.filter((one) => agentOfSession(one) === agent),
    ),
  );
}

const memoryWrites = (overview: Overview): Alert[] =>
  overview.exposed.flatMap(({ id, memoryWrite }) => {
    if (!memoryWrite) return [];
    const { messageId, since } = memoryWrite;
    const what = "is private, but its model wrote to memory with one of the plugin's tools.";
    return sessionAlert(overview, id, "exposed", { id: messageId, what, since, remedy: openSession(id, messageId) });
  });

function sentWrongly(overview: Overview): Alert[] {
  const sessions = overview.sentWrongly.filter(({ withdrawing }) => !withdrawing);
  const [latest] = sessions;
  if (!latest?.sentWrongly) return [];
  const { since } = latest.sentWrongly;
  if (sessions.length > 1) {
    const what = `holds ${plural(sessions.length, "session")} with something that should not have been sent.`;
    return [createAlert("sent-wrongly", "The memory server", { what, since, remedy: SEE_ALL })];
  }
  const what = `the memory server was sent ${describeSentWrongly(latest)}.`;
  return [sessionAlert(overview, latest.id, "sent-wrongly", { what, since, remedy: openSession(latest.id) })];
}

const secretsLeft = (overview: Overview): Alert[] =>
  overview.incompletelyRemoved.flatMap((session) => {
    const [{ id, removalCheck, withdrawing }, places] = [session, leftoverSecrets(session).length];
    if (!removalCheck?.result || places === 0 || withdrawing) return [];
    const what = `the memory server still gives out a secret of it, in ${plural(places, "place")}.`;
    return sessionAlert(overview, id, "secret-left", {
      what,
      since: removalCheck.result.since,
      remedy: openSession(id),
    });
  });

const wrappers = (overview: Overview): Alert[] =>
  overview.wrapperQuestions.flatMap(({ wrapper, sessionId, messageId, since }) => {
    if (isTypedWrapper(wrapper, overview.config) !== undefined) return [];
    const what = `waits for your word: did you type the prompt in ${wrapper}, or did a program write it?`;
    return sessionAlert(overview, sessionId, "in-doubt", {
      id: wrapper,
      what,
      since,
      remedy: openSession(sessionId, messageId),
    });
  });

export const privacyAlerts = (overview: Overview): Alert[] =>
  [captures, memoryWrites, sentWrongly, secretsLeft, wrappers].flatMap((find) => find(overview));

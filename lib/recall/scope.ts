// What one request may see: the sessions within its caller's reach, and the masked content of their messages. Every
// answer takes its text from here.

import { type Caller, LATEST_SESSION } from "../connection/agent-protocol";
import type { DeliveryContext } from "../delivery/context";
import { withoutAnsi } from "../format/ansi";
import { leavesOf } from "../format/call-sections";
import { isInReach, isWithheldFromAgents, locationAt, whyMessageIsWithheld } from "../privacy/agents";
import type { Masker } from "../privacy/mask";
import { exclusionOf, type SessionLocation } from "../privacy/projects";
import { sendableParts } from "../privacy/sendable";
import type { Config } from "../settings/settings";
import { agentWith } from "../sources/agents";
import { getSession, getSessions, sessionsStartingWith } from "../store/core/sessions";
import type { ToolCall } from "../transcript/blocks";
import { type SessionId, toSessionId } from "../transcript/ids";
import type { FullMessage } from "../transcript/message";
import { asksKeptlog } from "../transcript/quoted-blocks";
import type { Session } from "../transcript/session";
import type { Caches } from "./caches";

const MIN_ID_START = 6;

/** A request that Keptlog will not answer. Its message is for the caller, so it quotes nothing that is stored. */
export class Refusal extends Error {}

export interface Scope {
  ctx: DeliveryContext;
  caches: Caches;
  caller: Caller;
  config: Config;
  masker: Masker;
}

export const isProjectPrivate = ({ caller, config }: Scope): boolean =>
  !!exclusionOf(locationAt(caller.folder), config);

export const mayRead = ({ caller, config }: Scope, session: Session): boolean =>
  isInReach(caller.folder, session, config) && !isWithheldFromAgents(session, config);

/** Most recently active first. It is quick, but may include some that `mayRead` refuses. */
export async function likelySessions(scope: Scope, withSubagents = true): Promise<SessionId[]> {
  const { caches, caller, config } = scope;
  const known = new Map<SessionLocation, boolean>();
  function isOpen(location: SessionLocation): boolean {
    if (!known.has(location))
      known.set(location, isInReach(caller.folder, location, config) && !exclusionOf(location, config));
    return !!known.get(location);
  }
  return [...(await caches.sessions())]
    .filter(([, one]) => !one.isKeptLocal && (withSubagents || !one.isSubagent) && isOpen(one.location))
    .sort(([, a], [, b]) => b.activeAt - a.activeAt)
    .map(([id]) => id);
}

export const readableSessions = async (scope: Scope): Promise<Session[]> =>
  (await getSessions(scope.ctx.db, await likelySessions(scope))).filter((session) => mayRead(scope, session));

/** OpenCode does not tell an MCP server its session. It is then taken to be one that is running in that agent. */
export const isCallersSession = ({ caller }: Scope, session: Session): boolean =>
  caller.sessionId
    ? caller.sessionId === session.id
    : !!session.busyOn && agentWith(session.format).agent === caller.agent;

async function latestSession(scope: Scope): Promise<Session[]> {
  for (const id of await likelySessions(scope, false)) {
    const session = await getSession(scope.ctx.db, id);
    if (session?.opening && mayRead(scope, session) && !isCallersSession(scope, session)) return [session];
  }
  return [];
}

/** The refusal is the same for a session that is withheld and for one that does not exist. */
export async function findSession(scope: Scope, typed: string): Promise<Session> {
  const { db } = scope.ctx;
  const exact =
    typed === LATEST_SESSION ? await latestSession(scope) : await getSessions(db, [toSessionId(typed) ?? []].flat());
  const found = exact.length > 0 || typed.length < MIN_ID_START ? exact : await sessionsStartingWith(db, typed);
  const [session, other] = found.filter((one) => mayRead(scope, one));
  if (other) throw new Refusal("Several sessions begin with that. Give more of the id.");
  if (session) return session;
  throw new Refusal(
    "No such session is open to this folder. It may be in another project, private, or not recorded. A search gives the ids of those that are.",
  );
}

/** The session that this one was forked from, or whose brief it began with, if the caller may read that. */
export async function earlierSessionOf(
  scope: Scope,
  { continues, parentId, origins }: Session,
): Promise<Session | undefined> {
  const id = continues ?? (parentId ? undefined : origins?.[0]);
  const earlier = id && (await getSession(scope.ctx.db, id));
  return earlier && mayRead(scope, earlier) ? earlier : undefined;
}

export const masked = ({ masker }: Scope, text: string): string => withoutAnsi(masker.text(text));

/** Its texts are functions, because masking is slow, and many are never needed. */
export interface GivenCall {
  type: "call";
  /** Unmasked. Use it only for facts, such as its kind and its outcome, or mask what is taken from it. */
  call: ToolCall;
  input(): string;
  output(): string;
}

export type GivenPart = { type: "text"; text(): string } | GivenCall;

/** Exactly the content that could be sent to memory, without the calls to Keptlog itself. Empty if it is withheld. */
export function givenParts(scope: Scope, { message, blocks }: FullMessage, session: Session): GivenPart[] {
  const { config, masker } = scope;
  if (!message.about || whyMessageIsWithheld(message, session, config)) return [];
  return sendableParts(blocks, message.about.role).flatMap(({ partId, content }): GivenPart | [] => {
    if (content.type === "text") return { type: "text", text: () => masked(scope, content.text) };
    const block = blocks.find(({ id }) => id === partId);
    if (block?.type !== "tool" || asksKeptlog(block.call)) return [];
    const { call } = block;
    const fields = (): string[] =>
      leavesOf(masker.value(content.input)).map(([name, text]) => (name ? `${name}: ${text}` : text));
    return {
      type: "call",
      call,
      input: () => (call.kind === "shell" ? masked(scope, call.title) : withoutAnsi(fields().join("\n"))),
      output: () => (config.settings.sendToolOutput ? masked(scope, content.output) : ""),
    };
  });
}

/** What the message's author wrote. */
export const textIn = (parts: GivenPart[]): string =>
  parts
    .flatMap((part) => (part.type === "text" ? part.text() : []))
    .join("\n")
    .trim();

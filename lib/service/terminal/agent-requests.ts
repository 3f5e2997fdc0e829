// Lets an agent's request through if the user has agreed, has `lib/recall/` answer it, and logs what was given.

import * as v from "valibot";
import type { Caller } from "../../connection/agent-protocol";
import { errorMessage } from "../../connection/failure";
import { plural } from "../../format/plural";
import { projectName } from "../../format/project-name";
import type { LogCode } from "../../log/codes";
import { isWithheldFromAgents, locationAt } from "../../privacy/agents";
import { projectFolderOf } from "../../privacy/projects";
import type { Reply } from "../../recall/answer";
import { blame } from "../../recall/blame";
import { brief } from "../../recall/brief";
import { createCaches } from "../../recall/caches";
import { continueIn } from "../../recall/continue";
import { createGivenList, type GivenList } from "../../recall/given-list";
import { read } from "../../recall/read";
import { recall } from "../../recall/recall";
import { findSession, Refusal, type Scope } from "../../recall/scope";
import { search } from "../../recall/search";
import type { Config } from "../../settings/settings";
import type { Companion } from "../../sources/jsonl/companion-client";
import { backupsOnOffer } from "../../status/backup";
import { getMeta, readConfig } from "../../store/core/meta";
import { getSession } from "../../store/core/sessions";
import { toSessionId } from "../../transcript/ids";
import type { RecallCommands } from "../commands/types";
import type { ServiceContext } from "../context";
import { type AgentRequest, AgentRequestSchema } from "./agent-schema";

/** Recalls are counted apart, so that a script that searches in a loop cannot stop them. */
const MAX_REQUESTS_A_MINUTE = 600;
const MINUTE = 60_000;

export interface ConnectedCompanion {
  /** Throws if it is not running. */
  companion(): Companion;
  /** Learns which project a folder is in. */
  locate(folder: string): Promise<void>;
}

export interface AgentHandler {
  /** `request` has not been validated. Rejects with a message for the caller. */
  answer(request: unknown): Promise<unknown>;
  commands: RecallCommands;
}

class TurnedOff extends Refusal {}

function createRateLimit(elapsed: () => number): (kind: string) => void {
  const times = new Map<string, number[]>();
  return (kind) => {
    const recent = (times.get(kind) ?? []).filter((time) => elapsed() - time < MINUTE);
    if (recent.length >= MAX_REQUESTS_A_MINUTE)
      throw new Refusal(`Keptlog answers at most ${MAX_REQUESTS_A_MINUTE} requests a minute. Try again shortly.`);
    times.set(kind, [...recent, elapsed()]);
  };
}

async function whyClosed({ db }: ServiceContext, config: Config): Promise<string | undefined> {
  if (config.brokenRules?.length) return "A privacy rule cannot run. Correct it in Keptlog's settings.";
  const [backup, companion, dismissed = [], restoreBegan] = await Promise.all([
    getMeta(db, "backup"),
    getMeta(db, "companion"),
    getMeta(db, "dismissed"),
    getMeta(db, "restoreBegan"),
  ]);
  if (backupsOnOffer({ backup, companion, config, dismissed }).length > 0 || restoreBegan)
    return "An earlier install's backup has your privacy rules. Restore or decline it in Keptlog's settings first.";
}

/** Codex may share one MCP server among sessions, and a command may run anywhere, so a known session's folder counts. */
async function inOwnFolder({ db }: ServiceContext, givenList: GivenList, caller: Caller): Promise<Caller> {
  const id = toSessionId(caller.sessionId);
  const known = id && ((await getSession(db, id))?.directory || givenList.folderOf(id));
  return { ...caller, folder: known || caller.folder };
}

/** It names no command, because an agent might run it. */
const NOT_AGREED = "Agents get nothing from Keptlog until you agree, in its settings under “What agents get”.";

export function createAgentHandler(ctx: ServiceContext, access: ConnectedCompanion, signal: AbortSignal): AgentHandler {
  const [caches, givenList] = [createCaches(ctx.db, ctx.now, signal), createGivenList()];
  const countRequest = createRateLimit(ctx.elapsed);
  let logged = 0;

  /** `isByUser` means a button in the browser, which is agreement enough for that one request. */
  async function scopeFor(caller: Caller, isByUser = false): Promise<Scope> {
    await access.locate(caller.folder);
    const config = await readConfig(ctx.db);
    const [masker, closed] = await Promise.all([ctx.masker(config.settings), whyClosed(ctx, config)]);
    if (config.settings.answersAgents === false)
      throw new TurnedOff("Agents' access is turned off in Keptlog's settings.");
    if (closed) throw new Refusal(closed);
    if (!config.settings.answersAgents && !isByUser) throw new Refusal(NOT_AGREED);
    return { ctx, caches, caller, config, masker };
  }

  function log({ caller, config }: Scope, code: LogCode, asked: string, { given }: Reply<unknown>, details = {}): void {
    const project = projectFolderOf(locationAt(caller.folder), config);
    const { turns = [], memories = [], briefs = [] } = given;
    const counts = [
      turns.length > 0 && plural(turns.length, "turn"),
      memories.length > 0 && plural(memories.length, "memory", "memories"),
      briefs.length > 0 && "a brief",
    ];
    const outcome = counts.filter(Boolean).join(" and ") || "nothing";
    ctx.log({
      code,
      message: `${caller.agent} in ${projectName(project)} ${asked}, and was given ${outcome}`,
      sessionId: toSessionId(caller.sessionId),
      details: { agent: caller.agent, project, ...details, given: [...turns, ...memories, ...briefs] },
      // Each request has a row of its own, even if it repeats another.
      fold: `${ctx.now()} ${++logged}`,
    });
  }

  async function perform(scope: Scope, { ask, args }: AgentRequest): Promise<[asked: string, Reply<unknown>]> {
    switch (ask) {
      case "recall": {
        const reply = await recall(scope, args[1], givenList);
        return [`${args[1].prompt === undefined ? "began a session" : "had a prompt"} (${reply.how})`, reply];
      }
      case "search":
        return [`searched for “${args[1].query}”`, await search(scope, args[1])];
      case "read":
        return ["read a session", await read(scope, args[1])];
      case "blame":
        return [`asked what changed ${args[1].path}`, await blame(scope, args[1])];
      case "brief":
        return ["asked for a brief", await brief(scope, args[1])];
      case "continue": {
        const session = await findSession(scope, args[1].session);
        return [
          `asked to continue in ${args[1].agent}`,
          await continueIn(scope, access.companion(), session, args[1].agent),
        ];
      }
    }
  }

  function logRefusal(error: unknown, { agent, folder }: Partial<Caller> = {}): void {
    const who = agent && folder ? `${agent} in ${projectName(folder)}` : "A program";
    ctx.log({
      code: "recall.refused",
      message: `${who} was refused: ${errorMessage(error)}`,
      details: { agent, project: folder },
    });
  }

  return {
    async answer(given) {
      const parsed = v.safeParse(AgentRequestSchema, given);
      try {
        if (!parsed.success) throw new Refusal(`“${parsed.issues[0].path?.at(-1)?.key}” ${parsed.issues[0].message}.`);
        const request = parsed.output;
        countRequest(request.ask === "recall" ? "recall" : "other");
        const scope = await scopeFor(
          request.ask === "recall" ? request.args[0] : await inOwnFolder(ctx, givenList, request.args[0]),
        );
        const [asked, reply] = await perform(scope, request);
        log(scope, request.ask === "recall" ? "recall.given" : "recall.answered", asked, reply, {
          request: request.ask,
        });
        return reply.result;
      } catch (error) {
        logRefusal(error, parsed.success ? parsed.output.args[0] : undefined);
        // A user who has turned it off is not told so in every session.
        if (error instanceof TurnedOff && parsed.success && parsed.output.ask === "recall") return {};
        throw error;
      }
    },
    commands: {
      async continueSession(id, agent) {
        const session = await getSession(ctx.db, id);
        if (!session) throw new Error("The session has been deleted.");
        const scope = await scopeFor({ agent, folder: session.directory }, true);
        if (isWithheldFromAgents(session, scope.config))
          throw new Error(
            "This session is private or deleted, or its privacy is not settled yet. No agent is given any of it.",
          );
        const reply = await continueIn(scope, access.companion(), session, agent);
        log(scope, "recall.answered", "was chosen to continue a session", reply, { request: "continue" });
        return { ...reply.result, brief: reply.brief };
      },
    },
  };
}

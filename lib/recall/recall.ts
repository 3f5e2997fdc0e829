// Chooses the memories to add to a prompt, or to a session's start.

import { RECALL_LIMIT_MS, type RecallAnswer, type RecallRequest } from "../connection/agent-protocol";
import { MEMORY_SERVER } from "../destinations/registry";
import { countTokens } from "../format/tokens";
import { isProgramSession } from "../privacy/local";
import { getSession } from "../store/core/sessions";
import { briefInPrompt } from "../transcript/brief-file";
import { toSessionId } from "../transcript/ids";
import { quotation } from "../transcript/quotations";
import { nameOfBrief, type Reply } from "./answer";
import { type Candidate, findCandidates, type Search } from "./candidates";
import type { GivenList } from "./given-list";
import { giveMemory, quoteMemory } from "./memories";
import { mayRead, type Scope } from "./scope";

/** With the quotation's own lines, this is under the size at which Codex and Claude Code move a hook's text to a file. */
const BUDGET_TOKENS = 1800;
/** The most memories that are given for a prompt's words, and for a session's start. */
const MAX_MEMORIES = { prompt: 6, start: 10 };
/** Bounds the work if most are withheld, or do not fit. */
const MAX_TRIED = 40;
/** A plugin does not add to every prompt, so it is taken to be on for this long after it last did. */
const PLUGIN_SEEN_MS = 3_600_000;
const JUST_COMPACTED_MS = 10_000;

const BESIDE_PLUGIN =
  "Keptlog adds no memories while OpenViking's plugin does. That plugin sends every prompt to the server unmasked. Remove it, and Keptlog takes over.";

export interface RecallReply extends Reply<RecallAnswer> {
  /** Where it looked, and why. */
  how: string;
}

async function withinBudget(
  scope: Scope,
  { matches, standing }: Search,
  isNew: (candidate: Candidate) => boolean,
): Promise<Map<string, string>> {
  const quoted = new Map<string, string>();
  let tokens = 0;
  async function add(candidates: Candidate[], max: number): Promise<void> {
    const limit = quoted.size + max;
    for (const { memory, text } of candidates
      .filter((one) => !quoted.has(one.memory.uri) && isNew(one))
      .slice(0, MAX_TRIED)) {
      if (quoted.size === limit) return;
      const given = await giveMemory(scope, memory, text);
      const element = given ? quoteMemory(given) : "";
      if (!given || tokens + countTokens(element) > BUDGET_TOKENS) continue;
      tokens += countTokens(element);
      quoted.set(memory.uri, element);
    }
  }
  await add(matches, MAX_MEMORIES.prompt);
  await add(standing, MAX_MEMORIES.start);
  return quoted;
}

export async function recall(scope: Scope, request: RecallRequest, givenList: GivenList): Promise<RecallReply> {
  const { ctx, caller } = scope;
  const [began, id] = [ctx.elapsed(), toSessionId(caller.sessionId)];
  const session = id && (await getSession(ctx.db, id));
  if (id) givenList.noteFolder(id, caller.folder);
  const briefed = toSessionId(briefInPrompt(request.prompt ?? "")?.sessionId);
  const earlier = briefed && (await getSession(ctx.db, briefed));
  if (earlier && mayRead(scope, earlier))
    return { result: { allowsBrief: true }, given: { briefs: [nameOfBrief(earlier)] }, how: "it names a brief" };
  if (request.isBesidePlugin || ctx.now() - (session?.pluginRecalledAt ?? 0) < PLUGIN_SEEN_MS)
    return { result: { notice: BESIDE_PLUGIN }, given: {}, how: "OpenViking's plugin recalls for this agent" };
  if (session && isProgramSession(session, scope.config)) return { result: {}, given: {}, how: "a program started it" };
  // Codex reports a resume and then a compaction that came before both, so what was given in between still counts.
  const compactedAt = session?.compactedAt ?? 0;
  if (id && request.start === "compacted")
    givenList.clear(id, ctx.now() - compactedAt < JUST_COMPACTED_MS ? compactedAt : ctx.now());
  const [search, givenAt] = await Promise.all([
    findCandidates(scope, request, session || undefined),
    id ? givenList.read(ctx.db, id, session || undefined) : new Map<string, number>(),
  ]);
  const isNew = ({ memory }: Candidate): boolean => (givenAt.get(memory.uri) ?? -1) < memory.changedAt;
  const quoted = await withinBudget(scope, search, isNew);
  if (ctx.elapsed() - began > RECALL_LIMIT_MS) return { result: {}, given: {}, how: "it took too long" };
  if (id) givenList.add(id, [...quoted.keys()], ctx.now());
  const context = quotation("recall", [...quoted.values()].join("\n"), request.prompt === undefined);
  return {
    result: quoted.size > 0 ? { context } : {},
    given: { memories: [...quoted.keys()].map(MEMORY_SERVER.memoryLabel) },
    how: search.how,
  };
}

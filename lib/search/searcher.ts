// Searches all sessions. It runs in the page, one frame's work at a time, because starting a worker takes longer than
// most searches.

import { projectFolderOf } from "../privacy/projects";
import { toComparable } from "../query/syntax";
import type { Database } from "../store/core/database";
import { readConfig } from "../store/core/meta";
import { planSearchByFilters, planSearchOfAll, type SearchPlan } from "../store/search/read-index";
import { bitsOf, filtersWith, sliceOf } from "./bloom-filter";
import type { DocFields } from "./doc";
import { parseSearch, type Search } from "./query";
import { docsPassingKeys, readPlannedDocs } from "./read-docs";
import { createRanking, type Hit, type Results } from "./results";

const SNIPPET = { before: 60, length: 240 };
const REPORT_MS = 120;
/**
 * The score bonus for a match in a prompt, in an answer's own text, or in a message that changed the file. A copy ranks
 * just below its original.
 */
const BONUS = { user: 4, other: 2.5, changed: 8, copy: -0.01 };

export interface SearchProgress extends Results {
  /** From 0 to 1. */
  searched: number;
}

function planSearch(db: Database, { words }: Search): Promise<SearchPlan> {
  const bits = bitsOf(words.needed);
  if (bits.length === 0) return planSearchOfAll(db);
  return planSearchByFilters(db, [...new Set(bits.map(sliceOf))], (slices, unsliced) =>
    filtersWith(bits, slices, unsliced),
  );
}

function snippetOf(text: string, matcher: RegExp | undefined): string {
  const from = Math.max(0, (matcher ? text.search(matcher) : 0) - SNIPPET.before);
  const cut = text
    .slice(from, from + SNIPPET.length)
    .replace(/\s+/g, " ")
    .trim()
    .toWellFormed();
  return `${from > 0 ? "…" : ""}${cut}${from + SNIPPET.length < text.length ? "…" : ""}`;
}

/** Undefined if the text does not match the query's words. */
function scoreOf({ words, terms }: Search, head: DocFields, files: string[], text: string): number | undefined {
  const score = terms.length > 0 ? words.score(toComparable(text)) : 0;
  if (score === undefined) return undefined;
  const isSaid = words.needed.length > 0 && head.said > 0 && !!words.score(toComparable(text.slice(0, head.said)));
  const ofSpeaker = isSaid ? BONUS[head.role === "user" ? "user" : "other"] : 0;
  const ofChange = files.some((file) => head.changed.includes(file)) ? BONUS.changed : 0;
  return score + ofSpeaker + ofChange + (head.isCopy ? BONUS.copy : 0);
}

/**
 * Yields after each piece of work: occasionally the results so far, and finally all of them. To cancel, stop iterating.
 */
export async function* searchAll(
  db: Database,
  text: string,
  limit: number,
  now: () => number,
): AsyncGenerator<SearchProgress | undefined> {
  const search = parseSearch(text, now());
  const [plan, config] = await Promise.all([planSearch(db, search), readConfig(db)]);
  const ranking = createRanking(limit);
  let reportAt = now() + REPORT_MS;
  for await (const batch of readPlannedDocs(db, plan)) {
    const home = projectFolderOf(batch.session, config);
    const passed = await docsPassingKeys(db, search, batch, home);
    const texts = passed.length > 0 ? await batch.texts() : [];
    for (const [i, head] of passed.reverse()) {
      const written = texts[i] ?? "";
      const files = search.filesOf(head);
      const score = scoreOf(search, head, files, written);
      if (score === undefined) continue;
      const hitOf = (): Hit => ({
        id: head.id,
        created: head.created,
        role: head.role,
        score,
        snippet: snippetOf(written, search.words.matcherFor(written)),
        files: files.map((path) => ({ path, changed: head.changed.includes(path) })),
      });
      ranking.add(batch.session, home, head, score, files, hitOf);
    }
    const isDue = now() >= reportAt;
    yield isDue ? { ...ranking.results(), searched: batch.done } : undefined;
    if (isDue) reportAt = now() + REPORT_MS;
  }
  yield { ...ranking.results(), searched: 1 };
}

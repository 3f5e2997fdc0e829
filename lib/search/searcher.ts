// Search of all sessions. It runs in the page, a frame's work at a time: a worker would take longer to start than most
// searches take.

import { toComparable } from "../log/filter-syntax";
import { homeOf } from "../privacy/projects";
import type { Database } from "../store/database";
import { readConfig } from "../store/meta";
import { planSearchByFilters, planSearchOfAll, type SearchPlan } from "../store/packs";
import type { Head } from "./doc";
import { parseSearch, type Search } from "./query";
import { passing, readSurvey } from "./read-docs";
import { createRanking, type Hit, type Results } from "./results";
import { binsWith, bitsOf, stripeOf } from "./signature";

const SNIPPET = { before: 60, length: 240 };
const REPORT_MS = 120;
/** What a match gains by being in a prompt, in an answer's own words, or in a message that changed the file. A fork's copy goes after its original. */
const BONUS = { user: 4, other: 2.5, changed: 8, copy: -0.01 };

export interface Progress extends Results {
  /** From 0 to 1. */
  searched: number;
}

function surveyFor(db: Database, { words }: Search): Promise<SearchPlan> {
  const bits = bitsOf(words.needed);
  if (bits.length === 0) return planSearchOfAll(db);
  return planSearchByFilters(db, [...new Set(bits.map(stripeOf))], (stripes, loose) => binsWith(bits, stripes, loose));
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

/** Undefined if the words do not accept it. */
function scoreOf({ words, terms }: Search, head: Head, files: string[], text: string): number | undefined {
  const score = terms.length > 0 ? words.score(toComparable(text)) : 0;
  if (score === undefined) return undefined;
  const isSaid = words.needed.length > 0 && head.said > 0 && !!words.score(toComparable(text.slice(0, head.said)));
  const ofSpeaker = isSaid ? BONUS[head.role === "user" ? "user" : "other"] : 0;
  const ofChange = files.some((file) => head.changed.includes(file)) ? BONUS.changed : 0;
  return score + ofSpeaker + ofChange + (head.isCopy ? BONUS.copy : 0);
}

/** Yields after each piece of work: now and then the results so far, and last all of them. To cancel it, stop asking. */
export async function* searchAll(
  db: Database,
  text: string,
  limit: number,
  now: () => number,
): AsyncGenerator<Progress | undefined> {
  const search = parseSearch(text, now());
  const [survey, config] = await Promise.all([surveyFor(db, search), readConfig(db)]);
  const ranking = createRanking(limit);
  let reportAt = now() + REPORT_MS;
  for await (const batch of readSurvey(db, survey)) {
    const home = homeOf(batch.session, config);
    const passed = await passing(db, search, batch, home);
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

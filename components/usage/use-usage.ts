import { projectKey } from "../../lib/query/project-key";
import { parseQuery } from "../../lib/query/syntax";
import type { Database } from "../../lib/store/core/database";
import { getMeta, readConfig } from "../../lib/store/core/meta";
import { getSessions, sessionWithSubagents } from "../../lib/store/core/sessions";
import { eachLedgerByCost, fewLedgersIn, isCatchingUp, ledgersOf } from "../../lib/store/usage/ledgers";
import { totalsIn } from "../../lib/store/usage/totals";
import type { SessionId } from "../../lib/transcript/ids";
import type { Session } from "../../lib/transcript/session";
import type { DayRange } from "../../lib/usage/days";
import { type Ledger, spentOf, sumUsage, type Topic, type Total, type Usage, usageIn } from "../../lib/usage/ledger";
import { createProjectFolderLookup } from "../../lib/usage/places";
import { type ToolUse, toolUses, type UsageRow, usageRows } from "../../lib/usage/report";
import { useLive } from "../../lib/view/live";

const MOST_EXPENSIVE_COUNT = 10;
/** With more session-days than this in the range, it is faster to scan all sessions in order of total cost. */
const FEW_LEDGERS = 300;

type Located = Pick<Total, "place">;

/** `query` may filter the projects with `project:`. */
async function projectsIn(
  db: Database,
  query: string,
): Promise<{ projectFolderOf: (at: Located) => string; passes: (at: Located) => boolean }> {
  const projectFolderOf = createProjectFolderLookup(await readConfig(db));
  return {
    projectFolderOf,
    passes: parseQuery(query, { project: projectKey((at: Located) => [projectFolderOf(at), at.place[0]]) }).passes,
  };
}

async function readTotals(
  db: Database,
  topic: Topic,
  range: DayRange,
  query: string,
): Promise<[Total[], (at: Located) => string]> {
  const [{ projectFolderOf, passes }, totals] = await Promise.all([projectsIn(db, query), totalsIn(db, topic, range)]);
  return [totals.filter(passes), projectFolderOf];
}

export const readUsage = async (db: Database, range: DayRange, query = ""): Promise<UsageRow[]> =>
  usageRows(...(await readTotals(db, "answers", range, query)));

export const readTools = async (db: Database, range: DayRange, query = ""): Promise<ToolUse[]> =>
  toolUses((await readTotals(db, "tools", range, query))[0]);

export interface ExpensiveSession {
  session: Session;
  home: string;
  /** The usage within the range. */
  usage: Usage;
}

export async function readMostExpensive(db: Database, range: DayRange, query = ""): Promise<ExpensiveSession[]> {
  const [{ projectFolderOf, passes }, few] = await Promise.all([
    projectsIn(db, query),
    fewLedgersIn(db, range, FEW_LEDGERS),
  ]);
  const best: { ledger: Ledger; usage: Usage }[] = [];
  function consider(ledger: Ledger): void {
    const usage = usageIn(ledger.sums, (day) => day >= range.first && day <= range.last);
    if (spentOf(usage) === 0 || !passes(ledger)) return;
    best.push({ ledger, usage });
    best.sort((a, b) => spentOf(b.usage) - spentOf(a.usage)).splice(MOST_EXPENSIVE_COUNT);
  }
  if (few) few.forEach(consider);
  // The scan can stop early, because no session cost more within the range than in total.
  else
    await eachLedgerByCost(db, (ledger) => {
      consider(ledger);
      const last = best[MOST_EXPENSIVE_COUNT - 1];
      return !!last && spentOf(last.usage) >= ledger.spent;
    });
  const sessions = await getSessions(
    db,
    best.map(({ ledger }) => ledger.id),
  );
  return best.flatMap(({ ledger, usage }) => {
    const session = sessions.find(({ id }) => id === ledger.id);
    return session ? { session, home: projectFolderOf(ledger), usage } : [];
  });
}

export const useIsCatchingUp = (): boolean | undefined => useLive(isCatchingUp);

/** Also reads whether the index is catching up, which makes the live query run again after each step of the indexer. */
function useCounted<T>(read: (db: Database) => Promise<T>, inputs: unknown[]): [T, isCatchingUp: boolean] | undefined {
  return useLive((db) => Promise.all([read(db), isCatchingUp(db)]), inputs);
}

export const useUsage = (range: DayRange, query: string): [UsageRow[], isCatchingUp: boolean] | undefined =>
  useCounted((db) => readUsage(db, range, query), [range, query]);

/** With no range, nothing is read. */
export const useTools = (range: DayRange | undefined, query: string): ToolUse[] | undefined =>
  useCounted(async (db) => range && readTools(db, range, query), [range, query])?.[0];

export const useMostExpensive = (range: DayRange, query: string): ExpensiveSession[] | undefined =>
  useCounted((db) => readMostExpensive(db, range, query), [range, query])?.[0];

/** A session's own usage, and its total including subagents. */
export async function readSpending(db: Database, id: SessionId): Promise<{ own: Usage; total: Usage }> {
  const usages = (await ledgersOf(db, await sessionWithSubagents(db, id))).map((ledger) =>
    usageIn(ledger?.sums ?? new Map()),
  );
  return { own: sumUsage(usages.slice(0, 1)), total: sumUsage(usages) };
}

/** The usage of some sessions together. The index's state is read so that each step of the indexer updates it. */
export function useUsageOf(ids: SessionId[]): Usage | undefined {
  return useLive(
    async (db) => {
      const [ledgers] = await Promise.all([ledgersOf(db, ids), getMeta(db, "index")]);
      return sumUsage(ledgers.map((ledger) => usageIn(ledger?.sums ?? new Map())));
    },
    [ids],
  );
}

export const useSpending = (id: SessionId): { own: Usage; total: Usage } | undefined =>
  useCounted((db) => readSpending(db, id), [id])?.[0];

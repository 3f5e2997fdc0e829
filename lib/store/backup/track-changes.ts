// Queues a session for the automatic backup whenever one of its rows is written, in the same transaction. It is a Dexie
// middleware, so that no writer can forget it.

import type { DBCore, DBCoreMutateRequest, DBCoreTransaction, Middleware } from "dexie";
import { field } from "../../connection/fields";
import { MEMORIES, newBackupTask } from "../../data/model/automatic-backup";
import { isSessionId } from "../../transcript/ids";

const QUEUE = "backupQueue";

/** For each table, the field that holds the session's id, and its place in a compound key. */
const SESSION_TABLES: Record<string, [field: string, place?: number]> = {
  sessions: ["id"],
  tombstones: ["id"],
  messages: ["sessionId", 0],
  bodies: ["sessionId", 0],
  // A change to the bodies of a block changes its messages too, unless they are only compressed.
  messageBlocks: ["sessionId", 0],
  chunks: ["sessionId", 0],
  recalls: ["sessionId", 0],
  copies: ["sessionId", 0],
  links: ["sessionId", 1],
  commits: ["sessionId", 1],
  // Its key has no session's id, but an incident is deleted only together with a message.
  incidents: ["sessionId", 0],
};
const MEMORY_TABLES = ["memories", "changes"];

const isTracked = (table: string): boolean => table in SESSION_TABLES || MEMORY_TABLES.includes(table);

function idsIn(table: string, request: DBCoreMutateRequest): unknown[] {
  const [name = "", place] = SESSION_TABLES[table] ?? [];
  if (request.type === "add" || request.type === "put") return request.values.map((row) => field(row, name));
  const keys: unknown[] = request.type === "delete" ? request.keys : [request.range.lower];
  return place === undefined ? keys : keys.map((key) => field(key, String(place)));
}

function create(core: DBCore): Partial<DBCore> {
  // The queue does not exist before the migration that adds it.
  if (!core.schema.tables.some(({ name }) => name === QUEUE)) return core;
  /** The ids that each transaction has queued. A migration's transaction is not in here. */
  const queuedBy = new WeakMap<DBCoreTransaction, Set<string>>();

  function enqueue(table: string, request: DBCoreMutateRequest): void {
    const { trans } = request;
    const [queued, ids] = [queuedBy.get(trans), idsIn(table, request)];
    if (!queued || ids.length === 0) return;
    for (const id of MEMORY_TABLES.includes(table) ? ([MEMORIES] as const) : ids.filter(isSessionId)) {
      if (queued.has(id)) continue;
      queued.add(id);
      const values = [newBackupTask(id, "changed", Date.now())];
      // If this fails, so does the whole transaction, and its caller is told.
      core
        .table(QUEUE)
        .mutate({ type: "put", trans, values })
        .catch(() => {});
    }
  }

  return {
    transaction(tables, mode, options) {
      if (mode !== "readwrite" || !tables.some(isTracked)) return core.transaction(tables, mode, options);
      const transaction = core.transaction([...tables, QUEUE], mode, options);
      queuedBy.set(transaction, new Set());
      return transaction;
    },
    table(name) {
      const table = core.table(name);
      if (!isTracked(name)) return table;
      return {
        ...table,
        mutate(request) {
          enqueue(name, request);
          return table.mutate(request);
        },
      };
    },
  };
}

export const trackChanges: Middleware<DBCore> = { stack: "dbcore", name: "trackChanges", create };

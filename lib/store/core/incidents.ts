import type { SessionId } from "../../transcript/ids";
import type { Incident } from "../../transcript/incident";
import type { Database } from "./database";

export const incidentsOf = (db: Database, id: SessionId): Promise<Incident[]> =>
  db.incidents.where("sessionId").equals(id).sortBy("at");

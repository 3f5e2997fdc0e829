// OpenViking keeps what it takes for a secret under the session that first held it, and a placeholder in its place.
import * as v from "valibot";
import { unless } from "../../connection/failure";
import { field } from "../../connection/fields";
import type { Vault } from "../destination";
import { checked, type Files } from "./files";

/** The server replaces no shorter value in other text. */
const SHORTEST = 6;
const MOST_MATCHES = 10_000;

const route = (owner: string): string => `/privacy-configs/session/${encodeURIComponent(owner)}`;
const MatchesSchema = v.object({ matches: v.array(v.object({ uri: v.string() })) });

export const createVault = ({ api, user }: Files): Vault => ({
  owners: async () =>
    checked(v.optional(v.array(v.string()), []), await unless("not-found", api("GET", "/privacy-configs/session"))),
  async valuesOf(owner) {
    const values = field(await unless("not-found", api("GET", route(owner))), "current", "values");
    return Object.entries(checked(v.optional(v.record(v.string(), v.unknown()), {}), values)).flatMap(
      ([name, value]) => (typeof value === "string" && value.length >= SHORTEST ? { owner, field: name, value } : []),
    );
  },
  async sessionsUsing({ field: name }) {
    const uri = `viking://user/${await user()}/sessions`;
    const pattern = name.replace(/[^\w-]/g, ".");
    const { matches } = checked(
      MatchesSchema,
      await api("POST", "/search/grep", { uri, pattern, node_limit: MOST_MATCHES }),
    );
    return [...new Set(matches.map((match) => match.uri.slice(uri.length + 1).split("/")[0] ?? ""))];
  },
  async remove({ owner, field: name }) {
    await unless("not-found", api("DELETE", `${route(owner)}/field?field=${encodeURIComponent(name)}`));
  },
  async clear(owner) {
    await unless("not-found", api("DELETE", route(owner)));
  },
});

// OpenViking keeps what it takes for a secret under the session that first held it, and a placeholder in its place.

import * as v from "valibot";
import { undefinedOn } from "../../connection/failure";
import { field } from "../../connection/fields";
import type { Vault } from "../destination";
import { checked, type Files, folderOf } from "./files";

/** The server replaces no shorter value in other text. */
const SHORTEST = 6;
const MOST_MATCHES = 10_000;

const route = (owner: string): string => `/privacy-configs/session/${encodeURIComponent(owner)}`;
const MatchesSchema = v.object({ matches: v.array(v.object({ uri: v.string() })) });

/** The vault's own list of owners ends here, with no sign of more. */
const MOST_LISTED = 1000;

export const createVault = ({ api, list, user }: Files): Vault => ({
  async owners() {
    const listed = await undefinedOn("not-found", api("GET", "/privacy-configs/session"));
    const owners = checked(v.optional(v.array(v.string()), []), listed);
    if (owners.length < MOST_LISTED) return owners;
    return (await list(`viking://user/${await user()}/privacy/session`)).map((uri) =>
      uri.slice(folderOf(uri).length + 1),
    );
  },

  async historyOf(owner) {
    const versions = await undefinedOn("not-found", api("GET", `${route(owner)}/versions`));
    const values = new Set<unknown>();
    for (const version of checked(v.optional(v.array(v.number()), []), versions)) {
      const held = field(await undefinedOn("not-found", api("GET", `${route(owner)}/versions/${version}`)), "values");
      for (const value of Object.values(held ?? {})) values.add(value);
    }
    return [...values].filter((value) => typeof value === "string");
  },

  async valuesOf(owner) {
    const values = field(await undefinedOn("not-found", api("GET", route(owner))), "current", "values");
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
    await undefinedOn("not-found", api("DELETE", `${route(owner)}/field?field=${encodeURIComponent(name)}`));
  },
  async clear(owner) {
    await undefinedOn("not-found", api("DELETE", route(owner)));
  },
});

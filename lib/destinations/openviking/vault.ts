// OpenViking stores a suspected secret under the session that first contained it, and leaves a placeholder in the text.

import * as v from "valibot";
import { undefinedOn } from "../../connection/failure";
import { field } from "../../connection/fields";
import type { Vault } from "../destination";
import { type Files, folderOf, parseReply } from "./files";

/** The server does not replace shorter values in other text. */
const MIN_VALUE_LENGTH = 6;
const MAX_MATCHES = 10_000;

const route = (owner: string): string => `/privacy-configs/session/${encodeURIComponent(owner)}`;
const MatchesSchema = v.object({ matches: v.array(v.object({ uri: v.string() })) });

/** The vault's own list of owners is silently truncated at this length. */
const MAX_LISTED = 1000;

export const createVault = ({ api, list, user }: Files): Vault => ({
  async owners() {
    const listed = await undefinedOn("not-found", api("GET", "/privacy-configs/session"));
    const owners = parseReply(v.optional(v.array(v.string()), []), listed);
    if (owners.length < MAX_LISTED) return owners;
    return (await list(`viking://user/${await user()}/privacy/session`)).map((uri) =>
      uri.slice(folderOf(uri).length + 1),
    );
  },

  async historyOf(owner) {
    const versions = await undefinedOn("not-found", api("GET", `${route(owner)}/versions`));
    const values = new Set<unknown>();
    for (const version of parseReply(v.optional(v.array(v.number()), []), versions)) {
      const versionValues = field(
        await undefinedOn("not-found", api("GET", `${route(owner)}/versions/${version}`)),
        "values",
      );
      for (const value of Object.values(versionValues ?? {})) values.add(value);
    }
    return [...values].filter((value) => typeof value === "string");
  },

  async valuesOf(owner) {
    const values = field(await undefinedOn("not-found", api("GET", route(owner))), "current", "values");
    return Object.entries(parseReply(v.optional(v.record(v.string(), v.unknown()), {}), values)).flatMap(
      ([name, value]) =>
        typeof value === "string" && value.length >= MIN_VALUE_LENGTH ? { owner, field: name, value } : [],
    );
  },
  async sessionsUsing({ field: name }) {
    const uri = `viking://user/${await user()}/sessions`;
    const pattern = name.replace(/[^\w-]/g, ".");
    const { matches } = parseReply(
      MatchesSchema,
      await api("POST", "/search/grep", { uri, pattern, node_limit: MAX_MATCHES }),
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

// The lease file on OpenViking. It does not appear in the user's searches.
import { stringToBase64 } from "uint8array-extras";
import { isFailureOfKind, undefinedOn } from "../../connection/failure";
import type { LeaseFile } from "../destination";
import { type Files, sha256 } from "./files";

export function createLeaseFile({ api, read, unlessAbsent, user }: Files): LeaseFile {
  const folder = async (): Promise<string> => `viking://user/${await user()}/keptlog`;
  const file = async (): Promise<string> => `${await folder()}/lease.json`;
  const write = async (operation: object): Promise<unknown> =>
    api("POST", "/content/batch-write", {
      root_uri: await folder(),
      operations: [{ uri: await file(), ...operation }],
      defer_processing: true,
      wait: false,
    });

  return {
    read: async () => unlessAbsent(await file(), read),
    async swap(before, after) {
      try {
        if (before === undefined) {
          // The server reports an existing folder as either of these failures.
          await undefinedOn("busy", undefinedOn("rejected", api("POST", "/fs/mkdir", { uri: await folder() })));
          // Appending nothing creates the file, and is harmless if another install has just written it.
          await write({ content: "", mode: "append" });
        }
        // Sent as Base64, because plain text passes through the vault, which could replace a word in it.
        await write({ content_base64: stringToBase64(after), expected_sha256: await sha256(before ?? "") });
        return true;
      } catch (error) {
        if (isFailureOfKind(error, "busy") && error.status === 409) return false;
        throw error;
      }
    },
  };
}

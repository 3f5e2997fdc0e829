// The one file through which a user's installs agree. Nothing of it shows in the user's searches.
import { isFailureOfKind, undefinedOn } from "../../connection/failure";
import type { SharedNote } from "../destination";
import { type Files, sha256 } from "./files";

export function createNote({ api, read, unlessAbsent, user }: Files): SharedNote {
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
          // A folder that is there already is refused in either way.
          await undefinedOn("busy", undefinedOn("rejected", api("POST", "/fs/mkdir", { uri: await folder() })));
          // Adding nothing makes the file, and does no harm if another install has just written it.
          await write({ content: "", mode: "append" });
        }
        // Text would pass through the vault, which could replace a word of it.
        const content_base64 = btoa(
          Array.from(new TextEncoder().encode(after), (byte) => String.fromCharCode(byte)).join(""),
        );
        await write({ content_base64, expected_sha256: await sha256(before ?? "") });
        return true;
      } catch (error) {
        if (isFailureOfKind(error, "busy") && error.status === 409) return false;
        throw error;
      }
    },
  };
}

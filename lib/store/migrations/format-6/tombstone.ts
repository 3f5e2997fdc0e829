// Separate from the code that applies tombstones, because every page loads the migrations and must not load the
// interpreters.

import type { Tombstone } from "../../../transcript/tombstone";

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * Format 6 did not record who removed a session. It pruned up to the session's last change and deleted up to the time
 * of deletion, which tells the two apart. Ids that are UUIDs become copy keys, because copies keep them.
 */
export const upgradeTombstone = (tombstone: Tombstone): Tombstone => ({
  ...tombstone,
  pruned: tombstone.through <= tombstone.updated,
  signs: [...(tombstone.signs ?? []), ...tombstone.messageIds.filter((id) => UUID.test(id))],
});

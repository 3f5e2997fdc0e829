// Every page loads the upgrades, so this stands apart from the code that heeds tombstones, which needs the interpreters.
import type { Tombstone } from "../draft/tombstone";

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * One of an earlier release. That pruned up to a session's last change, and deleted up to the time of the deletion.
 * Copies keep the ids that are UUIDs.
 */
export const upgradeTombstone = (tombstone: Tombstone): Tombstone => ({
  ...tombstone,
  pruned: tombstone.through <= tombstone.updated,
  signs: [...(tombstone.signs ?? []), ...tombstone.messageIds.filter((id) => UUID.test(id))],
});

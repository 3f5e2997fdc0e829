import { useEffect, useState } from "preact/hooks";
import type { Commands } from "../../lib/service/commands/types";
import { parseAddress } from "../../lib/settings/address";
import { useApp } from "../../lib/view/app";

/** Which secrets are stored. Asked again whenever `revision` changes. */
export function useStoredSecrets(revision: unknown): Awaited<ReturnType<Commands["storedSecrets"]>> {
  const { commands } = useApp();
  const [stored, setStored] = useState({ memoryKey: false, passwords: [] as string[] });
  useEffect(() => void commands.storedSecrets().then(setStored, console.error), [commands, revision]);
  return stored;
}

/**
 * Returns a function that requests host permission for typed addresses. It rejects if the user declines, because CORS
 * could otherwise let a request through anyway.
 */
export function useAccess(): (typed: string[]) => Promise<void> {
  const { requestAccess } = useApp();
  return async (typed) => {
    // If the browser cannot show the prompt, the request that follows will report any missing permission.
    if (!(await requestAccess(typed.map(parseAddress)).catch(() => true)))
      throw new Error("Access to that host was not allowed, so nothing was sent to it. Try again, and choose Allow.");
  };
}

import { useEffect, useState } from "preact/hooks";
import type { Commands } from "../../lib/service/commands/types";
import { parseAddress } from "../../lib/settings/address";
import { isSameAddress } from "../../lib/settings/secrets";
import { useApp } from "../../lib/view/app";

type StoredSecrets = Awaited<ReturnType<Commands["storedSecrets"]>>;

/** Which secrets are stored. Asked again whenever `revision` changes. */
export function useStoredSecrets(revision: unknown): StoredSecrets {
  const { commands } = useApp();
  const [stored, setStored] = useState<StoredSecrets>({ passwords: [] });
  useEffect(() => void commands.storedSecrets().then(setStored, console.error), [commands, revision]);
  return stored;
}

/** The placeholder of a secret's field. It says whether one is stored for the address as it is typed so far. */
export function secretPlaceholder(typed: string, storedFor: (string | undefined)[]): string {
  try {
    return storedFor.some((url) => isSameAddress(parseAddress(typed), url)) ? "stored" : "none";
  } catch {
    return "none";
  }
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

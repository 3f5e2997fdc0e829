import { useEffect, useState } from "preact/hooks";
import type { Commands } from "../service/commands";
import { parseAddress } from "../settings/address";
import { useApp } from "./app";

/** Which secrets are stored. Asked again whenever `revision` changes. */
export function useStoredSecrets(revision: unknown): Awaited<ReturnType<Commands["storedSecrets"]>> {
  const { commands } = useApp();
  const [stored, setStored] = useState({ memoryKey: false, passwords: [] as string[] });
  useEffect(() => void commands.storedSecrets().then(setStored, console.error), [commands, revision]);
  return stored;
}

/** Returns a function that asks the browser for typed addresses. If the user declines, the request itself will say so. */
export function useAccess(): (typed: string[]) => Promise<unknown> {
  const { requestAccess } = useApp();
  return async (typed) => requestAccess(typed.map(parseAddress)).catch(() => false);
}

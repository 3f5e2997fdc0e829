import type { Signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Commands } from "../service/commands/types";
import type { Database } from "../store/core/database";
import type { SessionId } from "../transcript/ids";

/** Everything that a page needs from the browser. */
export interface App {
  db: Database;
  commands: Commands;
  version: string;
  extensionId: string;
  storageProblem: Signal<string | undefined>;
  /** True just after the page opens, while anything beside the main view should wait to load. */
  opening: Signal<boolean>;
  requestAccess: (urls: string[]) => Promise<boolean>;
  requestNotifications: () => Promise<boolean>;
  mayNotify: () => Promise<boolean>;
  /** Grants the permission to start the companion, or gives it up. */
  allowCompanion: (allow: boolean) => Promise<boolean>;
  /** Whether the browser keeps running after its last window has closed. Undefined if it cannot. */
  runsWithoutWindow: () => Promise<boolean | undefined>;
  allowWithoutWindow: (allow: boolean) => Promise<boolean>;
  /** Restarts the extension, and opens the settings again at this section. */
  restart: (section: string) => Promise<void>;
  sessionInCurrentTab: () => Promise<SessionId | undefined>;
  /** The stored key and passwords, so that an export can mask them. */
  storedSecretValues: () => Promise<string[]>;
  isTemporary: () => Promise<boolean>;
  startFilesWorker: () => Worker;
}

export const AppContext = createContext<App | undefined>(undefined);

export function useApp(): App {
  const app = useContext(AppContext);
  if (!app) throw new Error("The page was mounted without an App");
  return app;
}

export const useCommands = (): Commands => useApp().commands;

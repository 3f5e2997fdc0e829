// Each version of OpenCode, and how a browser comes to record it.

import type { Agent } from "./agent.ts";
import type { BrowserOptions, Extension } from "./browser.ts";
import { startEngine } from "./engine.ts";
import { type Engine2, startEngine2 } from "./engine-2.ts";
import type { Model } from "./model.ts";
import { SERVICE } from "./opencode-home.ts";

interface Version {
  start(model: Model): Promise<Agent>;
  /** Redirects this version's default address to `url`. */
  defaults(url: string): BrowserOptions["defaults"];
  /** Does what a user must do once, if anything. */
  setUp(ext: Extension, engine: Agent): Promise<void>;
}

export const VERSIONS: Record<1 | 2, Version> = {
  1: { start: startEngine, defaults: (engine) => ({ engine }), setUp: async () => {} },
  2: {
    start: startEngine2,
    defaults: (service) => ({ service }),
    setUp: async (ext, engine: Engine2) => ext.commands.pair(await engine.pairingLink(SERVICE)),
  },
};

import "fake-indexeddb/auto";
import fc from "fast-check";
import { afterAll } from "vitest";
import { cleanUp } from "./rig/process.ts";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });

// Vitest ends its workers without an exit event.
afterAll(cleanUp);

import "fake-indexeddb/auto";
import "./rig/many-listeners.ts";
import fc from "fast-check";
import { Agent, setGlobalDispatcher } from "undici";
import { afterAll } from "vitest";
import { cleanUp } from "./rig/process.ts";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });

// One connection for each request. The servers close an idle one after a few seconds, and a worker that was held up
// for that long would send its next request into it.
setGlobalDispatcher(new Agent({ pipelining: 0 }));

// Vitest ends its workers without an exit event.
afterAll(cleanUp);

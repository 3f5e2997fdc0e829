import { describe, inject } from "vitest";
import { createOpenViking } from "../../lib/destinations/openviking/client.ts";
import { createFakeMemory } from "../fakes/memory.ts";
import { memoryClient } from "../rig/memory-server.ts";
import { destinationSuite } from "./destination-suite.ts";

const real = memoryClient(...inject("memory"));
const fake = createFakeMemory();

describe.each([
  ["real", real, fetch],
  ["fake", fake, fake.fetch],
])("the adapter on the %s OpenViking", (_, { tear }, fetch) => {
  destinationSuite({
    destination: createOpenViking({ url: real.url, account: "", user: "", key: "", timeoutMs: 60_000, fetch }),
    tear,
  });
});

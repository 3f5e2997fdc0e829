import { describe } from "vitest";
import { createOpenViking } from "../../lib/destinations/openviking/client.ts";
import { createFakeMemory } from "../fakes/memory.ts";
import { ownMemory } from "../own-memory.ts";
import { destinationSuite } from "./destination-suite.ts";

const real = await ownMemory();
const fake = createFakeMemory();

describe.each([
  ["real", real, fetch],
  ["fake", fake, fake.fetch],
])("the adapter on the %s OpenViking", (_, { tear }, fetch) => {
  destinationSuite({
    destination: createOpenViking({ url: real.url, account: "", user: "", key: "", timeoutMs: 60_000, fetch }),
    tear,
    openSelfCommitting: (session_id) =>
      fetch(`${real.url}/api/v1/sessions`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ session_id, auto_commit_policy: { message_count_threshold: 50 } }),
      }),
  });
});

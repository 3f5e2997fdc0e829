// Every registered source passes one suite. Its kit is in `kits/`, under the name of its format.
import { describe, expect, test } from "vitest";
import { AGENTS } from "../../lib/sources/agents.ts";
import { SOURCES } from "../../lib/sources/registry.ts";
import { registerNotebook } from "../fakes/notebook.ts";
import { recordsSuite, storySuite } from "./source-suite.ts";

// A made-up agent that shares no shape with a real one. It shows that the `Source` interface is all that recording
// needs.
registerNotebook();

const kits = await Promise.all(
  SOURCES.map(async (source) => ({ source, ...(await import(`./kits/${source.format}.ts`)).kit })),
);

test("the popup knows the same agents", () => expect(SOURCES).toMatchObject(AGENTS));

describe.each(kits)("$source.format", ({ source, samples, agents, differences }) => {
  recordsSuite(source, samples);
  describe.each(Object.entries(agents))("with the %s agent", (_, start) => storySuite(source, start, differences));
});

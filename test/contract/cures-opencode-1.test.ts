import { describe } from "vitest";
import { EITHER_ENGINE, ENGINE_1 } from "../cures/engines.ts";
import { RUNS } from "../cures/runs.ts";
import { withEngine } from "../cures/servers.ts";
import { tell } from "../cures/world.ts";
import { startEngine } from "../rig/engine.ts";
import { LONG_TEST } from "../tags.ts";

const servers = withEngine(startEngine);
describe("of OpenCode 1 alone", () => tell(ENGINE_1, servers));
describe("that are also told of OpenCode 2", LONG_TEST, () => tell([...EITHER_ENGINE, ...RUNS], servers));

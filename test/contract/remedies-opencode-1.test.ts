import { describe } from "vitest";
import { EITHER_ENGINE, ENGINE_1 } from "../remedies/engines.ts";
import { RUNS } from "../remedies/runs.ts";
import { withEngine } from "../remedies/servers.ts";
import { runScenarios } from "../remedies/world.ts";
import { startEngine } from "../rig/engine.ts";
import { LONG_TEST } from "../tags.ts";

const servers = withEngine(startEngine);
describe("of OpenCode 1 alone", () => runScenarios(ENGINE_1, servers));
describe("that are also told of OpenCode 2", LONG_TEST, () => runScenarios([...EITHER_ENGINE, ...RUNS], servers));

import { EITHER_ENGINE, ENGINE_2 } from "../remedies/engines.ts";
import { RUNS } from "../remedies/runs.ts";
import { withEngine } from "../remedies/servers.ts";
import { runScenarios } from "../remedies/world.ts";
import { startEngine2 } from "../rig/engine-2.ts";

runScenarios([...EITHER_ENGINE, ...ENGINE_2, ...RUNS], withEngine(startEngine2));

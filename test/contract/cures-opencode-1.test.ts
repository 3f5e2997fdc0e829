import { EITHER_ENGINE, ENGINE_1 } from "../cures/engines.ts";
import { RUNS } from "../cures/runs.ts";
import { withEngine } from "../cures/servers.ts";
import { tell } from "../cures/world.ts";
import { startEngine } from "../rig/engine.ts";

tell([...EITHER_ENGINE, ...ENGINE_1, ...RUNS], withEngine(startEngine));

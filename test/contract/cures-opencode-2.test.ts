import { EITHER_ENGINE, ENGINE_2 } from "../cures/engines.ts";
import { RUNS } from "../cures/runs.ts";
import { withEngine } from "../cures/servers.ts";
import { tell } from "../cures/world.ts";
import { startEngine2 } from "../rig/engine-2.ts";

tell([...EITHER_ENGINE, ...ENGINE_2, ...RUNS], withEngine(startEngine2));

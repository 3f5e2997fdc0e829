import { BROWSER } from "../remedies/browser.ts";
import { COMPANION } from "../remedies/companion.ts";
import { DELIVERY } from "../remedies/delivery.ts";
import { MEMORIES } from "../remedies/memories.ts";
import { PRIVACY } from "../remedies/privacy.ts";
import { withEngine } from "../remedies/servers.ts";
import { runScenarios } from "../remedies/world.ts";
import { startEngine } from "../rig/engine.ts";

runScenarios([...DELIVERY, ...MEMORIES, ...BROWSER, ...PRIVACY, ...COMPANION], withEngine(startEngine));

import { COMPANION } from "../remedies/companion.ts";
import { DELIVERY } from "../remedies/delivery.ts";
import { MEMORIES } from "../remedies/memories.ts";
import { OWN } from "../remedies/own.ts";
import { PRIVACY } from "../remedies/privacy.ts";
import { withEngine } from "../remedies/servers.ts";
import { tell } from "../remedies/world.ts";
import { startEngine } from "../rig/engine.ts";

tell([...DELIVERY, ...MEMORIES, ...OWN, ...PRIVACY, ...COMPANION], withEngine(startEngine));

import { COMPANION } from "../cures/companion.ts";
import { DELIVERY } from "../cures/delivery.ts";
import { MEMORIES } from "../cures/memories.ts";
import { OWN } from "../cures/own.ts";
import { PRIVACY } from "../cures/privacy.ts";
import { withEngine } from "../cures/servers.ts";
import { tell } from "../cures/world.ts";
import { startEngine } from "../rig/engine.ts";

tell([...DELIVERY, ...MEMORIES, ...OWN, ...PRIVACY, ...COMPANION], withEngine(startEngine));

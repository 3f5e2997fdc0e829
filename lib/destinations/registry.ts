// The memory server that Keptlog delivers to. This is the only file outside its folder that imports it.

import type { MemoryServer } from "./destination";
import { openViking } from "./openviking/server";

export const MEMORY_SERVER: MemoryServer = openViking;

import { installFromPyPi } from "./python.ts";

/** Installs the pinned OpenViking, once. Returns its server's path. */
export const installMemoryServer = (): string => installFromPyPi("openviking", "0.5.2", "openviking-server");

import { version } from "../package.json";
import { pack } from "./tools.ts";

pack();
for (const name of ["chrome", "firefox", "sources"]) console.log(`Wrote .output/keptlog-${version}-${name}.zip`);

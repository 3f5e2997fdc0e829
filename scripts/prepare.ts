// npm runs this for `npm pack`, and when it installs Keptlog from a git URL.
import { fillPackage } from "./package.ts";
import { build } from "./tools.ts";

build("chromium", "firefox");
await fillPackage();

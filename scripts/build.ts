import { build } from "./tools.ts";

build("chromium", "firefox");
console.log("Built .output/chrome-mv3 and .output/firefox-mv3");

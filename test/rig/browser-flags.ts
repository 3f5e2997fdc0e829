// Under test, the browsers skip work that no test looks at: their own preloaded pages, spare processes and most frames.
// The benchmarks and `npm start` get the browsers as users have them.
const TESTING = process.env.VITEST !== undefined;

const UNUSED_FEATURES = [
  "InitialWebUI",
  "PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
];

export const LEAN_CHROMIUM: string[] = TESTING ? [`--disable-features=${UNUSED_FEATURES.join(",")}`] : [];

/** Headless Chromium says that it has no mouse, so pages would show what they otherwise show only on hover. */
export const WITH_MOUSE =
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";

export const LEAN_FIREFOX: Record<string, unknown> = TESTING
  ? {
      "browser.newtab.preload": false,
      "browser.newtabpage.enabled": false,
      "browser.tabs.remote.separatePrivilegedContentProcess": false,
      "dom.ipc.keepProcessesAlive.web": 1,
      "dom.ipc.processCount": 1,
      "dom.ipc.processPrelaunch.enabled": false,
      "layout.frame_rate": 20,
      "ui.prefersReducedMotion": 1,
    }
  : {};

// Chrome's optional `background` permission keeps the browser running after its last window has closed. Firefox has no
// such permission.
import { browser } from "wxt/browser";

const PERMISSION = { permissions: ["background" as const] };

/** Undefined where the browser cannot. */
export const runsWithoutWindow = async (): Promise<boolean | undefined> =>
  browser.runtime.getManifest().optional_permissions?.includes("background")
    ? browser.permissions.contains(PERMISSION)
    : undefined;

/** Call this directly from a click handler, before any `await`, or the browser refuses the request. */
export const allowWithoutWindow = (allow: boolean): Promise<boolean> =>
  allow ? browser.permissions.request(PERMISSION) : browser.permissions.remove(PERMISSION);

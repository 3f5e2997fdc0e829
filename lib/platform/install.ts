import { browser } from "wxt/browser";

/** Firefox reports a temporary add-on as "development". Chromium reports an unpacked one the same way, but keeps it. */
export const isTemporary = async (): Promise<boolean> =>
  location.protocol === "moz-extension:" && (await browser.management.getSelf()).installType === "development";

import { browser } from "wxt/browser";

/** Firefox calls a temporary add-on "development". Chromium says the same of an unpacked one, which lasts. */
export const isTemporary = async (): Promise<boolean> =>
  location.protocol === "moz-extension:" && (await browser.management.getSelf()).installType === "development";

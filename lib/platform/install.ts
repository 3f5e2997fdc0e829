import { browser } from "wxt/browser";
import { field, textField } from "../connection/fields";

/** Firefox reports a temporary add-on as "development". Chromium reports an unpacked one the same way, but keeps it. */
export const isTemporary = async (): Promise<boolean> =>
  location.protocol === "moz-extension:" && (await browser.management.getSelf()).installType === "development";

/** Such as "Google Chrome", "Chromium" or "Firefox". */
export function browserName(): string {
  if (location.protocol === "moz-extension:") return "Firefox";
  const brands = field(navigator, "userAgentData", "brands");
  // The list has a made-up brand, and Chromium beside the browser that is built on it.
  const names = (Array.isArray(brands) ? brands : []).flatMap((entry) => textField(entry, "brand") ?? []);
  return names.find((name) => !/^Chromium$|Brand$/.test(name)) ?? "Chromium";
}

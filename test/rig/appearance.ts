// Checks of a page's appearance and accessibility.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Page } from "puppeteer-core";
import type { Extension } from "./browser.ts";
import { inFirefoxChrome } from "./firefox-chrome.ts";
import { until } from "./process.ts";

export const SCHEMES = ["light", "dark"] as const;
export type Scheme = (typeof SCHEMES)[number];

export async function setScheme(ext: Extension, page: Page, scheme: Scheme): Promise<void> {
  const dark = scheme === "dark";
  if (ext.name === "chromium") await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
  else {
    const prefs = `Services.prefs.setIntPref("ui.systemUsesDarkTheme", ${Number(dark)}); Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", ${Number(!dark)})`;
    await inFirefoxChrome(ext.browser, prefs);
  }
  await until(`the ${scheme} scheme`, () => page.evaluate(`matchMedia("(prefers-color-scheme: ${scheme})").matches`));
}

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Only colours depend on the scheme. */
const RULES: Record<Scheme, object> = { light: {}, dark: { runOnly: ["color-contrast", "link-in-text-block"] } };

/** What axe-core finds, in light and in dark. */
export async function violations(ext: Extension, page: Page): Promise<string[]> {
  await page.bringToFront();
  if (await page.evaluate("!window.axe")) await page.evaluate(`void (() => { ${AXE} })()`);
  const found: string[] = [];
  for (const scheme of SCHEMES.toReversed()) {
    await setScheme(ext, page, scheme);
    const run = `axe.run(${JSON.stringify(RULES[scheme])}).then(({ violations }) => JSON.stringify(violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => "${scheme} " + id + ": " + html + failureSummary))))`;
    found.push(...JSON.parse(String(await page.evaluate(run))));
  }
  return found;
}

/** Takes over downloads and the clipboard, and resolves with a function that gives what was put there last. */
export async function catchOutput(page: Page): Promise<() => Promise<{ name?: string; bytes: Buffer }>> {
  await page.evaluate(`void (() => {
    navigator.clipboard.writeText = async (text) => { window.output = { blob: new Blob([text]) }; };
    const blobs = new Map();
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => { const url = create(blob); blobs.set(url, blob); return url; };
    HTMLAnchorElement.prototype.click = function () { window.output = { name: this.download, blob: blobs.get(this.href) }; };
  })()`);
  const take = `window.output && new Promise((resolve) => {
    const { name, blob } = window.output;
    window.output = undefined;
    const reader = new FileReader();
    reader.onload = () => resolve(JSON.stringify({ name, data: reader.result.split(";base64,")[1] }));
    reader.readAsDataURL(blob);
  })`;
  return async () => {
    const { name, data } = JSON.parse(String(await until("a download or a copy", () => page.evaluate(take))));
    return { name, bytes: Buffer.from(data, "base64") };
  };
}

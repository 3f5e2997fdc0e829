// Helpers that drive a page by its visible text, as a user does.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { ElementHandle, Page } from "puppeteer-core";
import type { BrowserName } from "../../scripts/tools.ts";
import { until } from "./process.ts";

/** The text of each element that matches. `page.$$eval` would cost Firefox a round trip for each. */
export const texts = (page: Page, selector: string): Promise<string[]> =>
  page.evaluate((all) => [...document.querySelectorAll(all)].map((element) => element.textContent ?? ""), selector);

export const text = async (page: Page, selector = "body"): Promise<string> => (await texts(page, selector)).join("\n");

export const attributes = (page: Page, selector: string, name: string): Promise<(string | null)[]> =>
  page.evaluate(
    (all, attribute) => [...document.querySelectorAll(all)].map((element) => element.getAttribute(attribute)),
    selector,
    name,
  );

/** Resolves once the page has drawn twice, by when the effects of what it has rendered have run. */
export const drawn = (page: Page): Promise<unknown> =>
  page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");

/** Waits for an enabled control whose label or text starts with `name`. */
export async function control(page: Page, name: string, within = "body"): Promise<ElementHandle<HTMLElement>> {
  const find = `(() => {
    const scope = document.querySelector("dialog[open]") ?? document.querySelector(${JSON.stringify(within)});
    const nameOf = (e) => (e.getAttribute("aria-label") ?? e.labels?.[0]?.textContent ?? e.textContent).trim();
    const all = [...(scope?.querySelectorAll("button, a, input, select, textarea, summary") ?? [])].filter((e) => !e.disabled && e.checkVisibility());
    return all.find((e) => nameOf(e) === ${JSON.stringify(name)}) ?? all.find((e) => nameOf(e).startsWith(${JSON.stringify(name)}));
  })()`;
  await page.bringToFront();
  const found = until(`the control “${name}”`, async () => (await page.evaluateHandle(find)).asElement(), 30_000);
  return (await found.catch(async (error: Error) => {
    const shown = await page.evaluate("location.hash + '\\n' + document.body.innerText.slice(0, 2000)").catch(String);
    throw new Error(`${error.message}. The page shows ${shown}`, { cause: error });
  })) as ElementHandle<HTMLElement>;
}

export async function press(page: Page, name: string, within?: string): Promise<void> {
  // A page that updates live can move or replace a control between finding it and clicking it.
  await until(`a click on “${name}”`, async () => {
    const target = await control(page, name, within);
    await target.evaluate((element) => {
      element.dataset.missed = "";
      element.addEventListener("click", () => delete element.dataset.missed, { once: true, capture: true });
    });
    await target.click().catch(() => {});
    return target.evaluate((element) => element.dataset.missed === undefined).catch(() => true);
  });
}

export async function fill(page: Page, name: string, value: string, within?: string): Promise<void> {
  const field = await control(page, name, within);
  await field.evaluate((element) => element.focus());
  await page.evaluate("document.activeElement.select()");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(value);
}

/** Picks an option of a select by its text. */
export async function pick(page: Page, name: string, option: string, within?: string): Promise<void> {
  const select = await control(page, name, within);
  const { value } = await until(`the option “${option}” of “${name}”`, () =>
    select.$$eval(
      "option",
      (all, wanted) => all.filter((o) => o.text === wanted).map(({ value }) => ({ value }))[0],
      option,
    ),
  );
  await select.select(value);
}

/** Picks files in the page's file input. */
export async function choose(page: Page, paths: string[]): Promise<void> {
  await page.bringToFront();
  await (await until("a file input", () => page.$("input[type=file]"))).uploadFile(...paths);
}

/** Drops files and folders from the disk on a page, as a file manager does. Only Chromium's protocol can. */
export async function drop(page: Page, paths: string[]): Promise<void> {
  await page.bringToFront();
  const browser = await page.createCDPSession();
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
}

/** Picks a folder. Firefox's protocol cannot, so there the input gets the files, under the paths that its dialog gives. */
export async function chooseFolder(page: Page, folder: string, browser: BrowserName): Promise<void> {
  await page.bringToFront();
  const input = await until("a folder input", () => page.$("input[webkitdirectory]"));
  if (browser === "chromium") return input.uploadFile(folder);
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => [join(basename(folder), path), readFileSync(join(folder, path), "utf8")]);
  await input.evaluate((element, given) => {
    const picked = given.map(([path = "", content = ""]) =>
      Object.defineProperty(new File([content], path.replace(/.*\//, "")), "webkitRelativePath", { value: path }),
    );
    Object.defineProperty(element, "files", { value: picked, configurable: true });
    element.dispatchEvent(new Event("change"));
  }, files);
}

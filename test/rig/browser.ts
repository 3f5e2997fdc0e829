// The built extension in a real browser.

import { existsSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import puppeteer, { type Browser, type Page, type Viewport } from "puppeteer-core";
import { chromiumIdOf } from "../../companion/command/setup/chromium-id.ts";
import type { Commands } from "../../lib/service/commands/types.ts";
import type { BodyBlock, MessageBlock } from "../../lib/store/blocks/rows.ts";
import { unpackJson } from "../../lib/store/core/compression.ts";
import type { Message, MessageBody } from "../../lib/transcript/message.ts";
import { type BrowserName, FIREFOX_ID, ROOT } from "../../scripts/tools.ts";
import { bodiesIn } from "../fakes/stored.ts";
import { LEAN_CHROMIUM, LEAN_FIREFOX } from "./browser-flags.ts";
import { installInChromium, loadsByItself } from "./chromium-install.ts";
import { commandsFrom } from "./commands.ts";
import { ensureBrowser } from "./find-browser.ts";
import { inFirefoxChrome, installForGood } from "./firefox-chrome.ts";
import { own, scratch, until } from "./process.ts";

const FIREFOX_UUID = "6b657074-6c6f-4700-8000-000000000001";

export const buildFolder = (name: BrowserName): string =>
  join(ROOT, ".output", name === "chromium" ? "chrome-mv3" : "firefox-mv3");

export interface BrowserOptions {
  profile?: string;
  /** Firefox looks for the companion here. */
  home?: string;
  extension?: string;
  /** Makes Firefox install `extension`, a package, permanently. */
  lasting?: boolean;
  /** Reloads the extension at launch. Otherwise Chromium runs the background script that `profile` has cached. */
  reload?: boolean;
  visible?: boolean;
  /** An X display to draw on, where a test can reach the browser's own dialogs. */
  display?: string;
  /**
   * Redirects the default addresses, so that the extension needs no set-up and never reaches the developer's own
   * servers. `engine` is OpenCode 1's address and `service` is OpenCode 2's. One that is left out is unreachable.
   * "real" turns redirection off.
   */
  defaults?: { engine?: string; service?: string; memory?: string } | "real";
  args?: string[];
  prefs?: Record<string, unknown>;
  acceptInsecureCerts?: boolean;
}

const NOWHERE = "http://127.0.0.1:2";

function redirects({ defaults = {} }: BrowserOptions): [from: number, to: string][] {
  if (defaults === "real") return [];
  return [
    [4096, new URL(defaults.engine ?? NOWHERE).port],
    [49374, new URL(defaults.service ?? NOWHERE).port],
    [28894, new URL(NOWHERE).port],
    [1933, new URL(defaults.memory ?? NOWHERE).port],
  ];
}

export function chromiumArgs(options: BrowserOptions): string[] {
  const { profile, extension = buildFolder("chromium") } = options;
  const rules = redirects(options).map(([from, to]) => `MAP 127.0.0.1:${from} 127.0.0.1:${to}`);
  return [
    ...(profile && loadsByItself(profile, chromiumIdOf(extension)) ? [] : [`--load-extension=${extension}`]),
    ...(rules.length ? [`--host-resolver-rules=${[...rules, "MAP *.test 127.0.0.1"].join(",")}`] : []),
    ...[
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
      "--no-default-browser-check",
    ],
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ...LEAN_CHROMIUM,
    ...(options.args ?? []),
  ];
}

export function firefoxPrefs(options: BrowserOptions): Record<string, unknown> {
  return {
    "extensions.webextensions.uuids": JSON.stringify({ [FIREFOX_ID]: FIREFOX_UUID }),
    // An unsigned add-on is removed at quit. These keep its data for the next launch.
    "extensions.webextensions.keepStorageOnUninstall": true,
    "extensions.webextensions.keepUuidOnUninstall": true,
    "network.socket.forcePort": redirects(options)
      .map(([from, to]) => `${from}=${to}`)
      .join(";"),
    "network.dns.localDomains": "memory.test,engine.test",
    "app.update.enabled": false,
    "toolkit.telemetry.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    ...LEAN_FIREFOX,
    ...options.prefs,
  };
}

export interface Extension {
  name: BrowserName;
  browser: Browser;
  profile: string;
  /** Opens one of the extension's pages, such as `sessions.html#/`. */
  open(path: string, viewport?: Viewport): Promise<Page>;
  /** Opens a web page. */
  visit(url: string): Promise<Page>;
  /** The background's commands, sent from a page as the pages send them. */
  commands: Commands;
  /** A page of the extension that shows nothing, from which to reach its database and APIs. */
  blank: Page;
  /** Every stored message, without its body. */
  messages(): Promise<Message[]>;
  /** Every stored body, whether it is a row or in a block. */
  bodies(): Promise<MessageBody[]>;
  /** Every row of one of the extension's tables, or those from one key to another. */
  rows<T>(table: string, keys?: [first: IDBValidKey, last: IDBValidKey]): Promise<T[]>;
  /** Resolves with the path of the file that `start` makes the browser download. */
  download(start: () => Promise<unknown>, timeoutMs?: number): Promise<string>;
  /** Installs another version over this one. `blank`, `commands` and `rows` stop working. */
  update(extension: string): Promise<void>;
  killBackground(): Promise<void>;
  close(): Promise<void>;
  /** Kills the browser with SIGKILL. */
  kill(): Promise<void>;
}

export async function launch(name: BrowserName, options: BrowserOptions = {}): Promise<Extension> {
  const { profile = scratch(name), extension = buildFolder(name), visible = false, acceptInsecureCerts } = options;
  const { home = scratch("browser-home") } = options;
  const isNewProfile = !existsSync(join(profile, "prefs.js"));
  const downloads = scratch("downloads");
  const saveThere = {
    "browser.download.folderList": 2,
    "browser.download.dir": downloads,
    "browser.download.alwaysOpenPanel": false,
  };
  const common = {
    executablePath: await ensureBrowser(name),
    userDataDir: profile,
    headless: !visible && !options.display,
    acceptInsecureCerts,
    defaultViewport: visible ? null : { width: 1280, height: 800 },
    env: visible
      ? process.env
      : { ...process.env, DISPLAY: options.display, HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home },
    protocolTimeout: 900_000,
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  };
  const browser = await puppeteer.launch(
    name === "chromium"
      ? {
          ...common,
          pipe: true,
          enableExtensions: true,
          args: chromiumArgs(options),
          downloadBehavior: visible ? undefined : { policy: "allow", downloadPath: downloads },
        }
      : {
          ...common,
          browser: "firefox",
          args: ["--remote-allow-system-access", ...(options.args ?? [])],
          extraPrefsFirefox: { ...firefoxPrefs(options), ...(!visible && saveThere) },
        },
  );
  const child = browser.process();
  const kill = child ? own(child) : () => browser.close();

  let origin = `moz-extension://${FIREFOX_UUID}`;
  function install(path: string): Promise<unknown> {
    if (name === "chromium") return installInChromium(browser, path);
    return options.lasting ? installForGood(browser, path) : browser.installExtension(path);
  }
  if (name === "firefox") {
    await install(extension);
    // The first-run page takes over whichever tab is empty, which could be the one that we open next.
    const opened = `gBrowser.tabs.some((tab) => tab.linkedBrowser.currentURI.spec.endsWith("options.html"))`;
    if (isNewProfile) await until("the first-run page", () => inFirefoxChrome(browser, opened), 15_000).catch(() => {});
  } else {
    // Branded Chrome ignores --load-extension.
    const branded = !/chromium|testing|chrome-(linux|mac|win)/i.test(common.executablePath);
    origin = `chrome-extension://${branded || options.reload ? await install(extension) : chromiumIdOf(extension)}`;
  }

  async function open(path: string, viewport?: Viewport): Promise<Page> {
    const page = await browser.newPage();
    // Firefox cannot set the viewport once an extension page is showing.
    if (viewport) await page.setViewport(viewport);
    const url = `${origin}/${path}`;
    const arrived = `location.origin === "${origin}" && document.readyState === "complete"`;
    await until(url, async () => {
      // In Firefox this never resolves, and in Chromium it fails until the extension has loaded.
      const going = page.goto(url).catch(() => {});
      if (name === "chromium") await going;
      return until(url, () => page.evaluate(arrived).catch(() => false), name === "chromium" ? 300 : 15_000).catch(
        () => false,
      );
    });
    return page;
  }

  const blank = await open("icon/16.png");
  /** The rows of each table, read in one transaction. */
  async function rowsOf<T>(tables: string[], keys?: [IDBValidKey, IDBValidKey]): Promise<T[][]> {
    const all = `new Promise((resolve, reject) => {
      const range = ${keys ? `IDBKeyRange.bound(...${JSON.stringify(keys)})` : null};
      const open = indexedDB.open("keptlog");
      open.onupgradeneeded = () => open.transaction.abort();
      open.onerror = () => resolve("[]");
      open.onsuccess = () => {
        const tables = ${JSON.stringify(tables)}.filter((table, i) => i === 0 || open.result.objectStoreNames.contains(table));
        const transaction = open.result.transaction(tables);
        const requests = tables.map((table) => transaction.objectStore(table).getAll(range));
        transaction.oncomplete = () => resolve(JSON.stringify(requests.map(({ result }) => result), (_, value) => (value instanceof Uint8Array ? { $bytes: [...value] } : value)));
        transaction.onabort = () => reject(transaction.error);
        open.result.close();
      };
    })`;
    return JSON.parse(String(await blank.evaluate(all)), (_, value) =>
      value?.$bytes ? Uint8Array.from(value.$bytes) : value,
    );
  }
  return {
    name,
    browser,
    profile,
    open,
    blank,
    kill,
    commands: commandsFrom(blank),
    async visit(url) {
      const page = await browser.newPage();
      await page.goto(url, { waitUntil: "domcontentloaded" });
      return page;
    },
    rows: async <T>(table: string, keys?: [IDBValidKey, IDBValidKey]) => (await rowsOf<T>([table], keys))[0] ?? [],
    async messages() {
      const [rows = [], blocks = []] = await rowsOf<Message & MessageBlock>(["messages", "messageBlocks"]);
      return [...blocks.flatMap(({ messages }) => unpackJson<Message[]>(messages)), ...rows];
    },
    async bodies() {
      const [rows = [], heads = [], blocks = []] = await rowsOf<MessageBody & MessageBlock & BodyBlock>([
        "bodies",
        "messageBlocks",
        "bodyBlocks",
      ]);
      return [...bodiesIn(heads, blocks), ...rows];
    },
    async download(start, timeoutMs) {
      await start();
      const finished = (): string | undefined => {
        const [file, ...others] = readdirSync(downloads);
        const writing = !file || others.length > 0 || /^\.|\.(crdownload|part)$/.test(file);
        return writing || !statSync(join(downloads, file), { throwIfNoEntry: false })?.size ? undefined : file;
      };
      const file = await until("a download", finished, timeoutMs);
      const kept = join(scratch("download"), file);
      renameSync(join(downloads, file), kept);
      return kept;
    },
    update: async (path) => void (await install(path)),
    async killBackground() {
      if (name === "firefox") {
        const how = "{ disableResetIdleForTest: true, ignoreDevToolsAttached: true }";
        await inFirefoxChrome(
          browser,
          `WebExtensionPolicy.getByID("${FIREFOX_ID}").extension.terminateBackground(${how})`,
        );
        return;
      }
      const session = await blank.createCDPSession();
      await session.send("ServiceWorker.enable");
      await session.send("ServiceWorker.stopAllWorkers");
      await session.detach();
    },
    async close() {
      await browser.close().catch(() => {});
      await kill();
    },
  };
}

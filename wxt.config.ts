import type { Plugin } from "vite";
import { defineConfig } from "wxt";
import { COMPANION_FILE } from "./lib/sources/jsonl/companion-protocol";
import { buildCompanion } from "./scripts/build-companion";
import { FIREFOX_ID } from "./scripts/tools";

/** Moves a page's style sheet into its HTML. `cssCodeSplit` must be off, or a lazy chunk would ask for the deleted file. */
const inlineStyles: Plugin = {
  name: "inline-styles",
  transformIndexHtml: {
    order: "post",
    handler: (html, { bundle = {} }) =>
      html.replace(/<link rel="stylesheet"[^>]* href="\/([^"]+)">/g, (link, path: string) => {
        const sheet = bundle[path];
        if (sheet?.type !== "asset") return link;
        delete bundle[path];
        return `<style>${String(sheet.source)}</style>`;
      }),
  },
};

/** Secretlint imports these for rules that read files, which Keptlog does not run. */
const withoutNode = (): Plugin => ({
  name: "without-node",
  enforce: "pre",
  resolveId: (id, importer) => (id.startsWith("node:") && importer?.includes("@secretlint") ? "\0no-node" : undefined),
  load: (id) => (id === "\0no-node" ? "export default {}" : undefined),
});

export default defineConfig({
  manifestVersion: 3,
  imports: false,
  // `npm ci` compares the lock file with every workspace's package.json.
  zip: { includeSources: [".npmrc", "test/package.json"], excludeSources: ["test/**", "dist/**", "*.tgz"] },
  // The browser's main process serves a page's files one at a time. So pages share no chunks: each is one HTML file and
  // one script, which opens a transcript 10% sooner than seven files do.
  hooks: {
    "build:publicAssets": async (_, files) =>
      void files.push({ relativeDest: COMPANION_FILE, contents: await buildCompanion() }),
    "entrypoints:grouped": (_, groups) => {
      const apart = groups.flatMap<(typeof groups)[number]>((group) =>
        Array.isArray(group) ? group.map((page) => [page]) : [group],
      );
      groups.splice(0, groups.length, ...apart);
    },
  },
  vite: () => ({
    plugins: [inlineStyles, withoutNode()],
    worker: { format: "es", plugins: () => [withoutNode()] },
    build: { cssCodeSplit: false, cssTarget: ["chrome123", "firefox140"], modulePreload: { polyfill: false } },
  }),
  manifest: ({ browser }) => ({
    name: "Keptlog",
    permissions: ["alarms", "storage", "unlimitedStorage"],
    optional_permissions: ["notifications", "nativeMessaging", ...(browser === "firefox" ? [] : ["background"])],
    // No ports: Firefox lists a pattern with a port as granted, and then ignores it.
    host_permissions: ["http://127.0.0.1/*", "http://localhost/*"],
    optional_host_permissions: ["http://*/*", "https://*/*"],
    // Firefox's default policy would upgrade a remote engine's http:// to TLS.
    content_security_policy: {
      extension_pages:
        "script-src 'self'; object-src 'none'; img-src 'self' data:; media-src 'none'; frame-src 'none'; font-src 'none'",
    },
    ...(browser === "firefox"
      ? {
          browser_specific_settings: {
            gecko: {
              id: FIREFOX_ID,
              strict_min_version: "140.0",
              // Data goes only to the user's own servers. docs/reference/permissions.md explains each kind.
              data_collection_permissions: {
                required: [
                  "personalCommunications",
                  "websiteContent",
                  "authenticationInfo",
                  "personallyIdentifyingInfo",
                  "searchTerms",
                ],
              },
            },
          },
        }
      : { minimum_chrome_version: "123" }),
  }),
});

import { defineConfig } from "wxt";

export default defineConfig({
  manifestVersion: 3,
  imports: false,
  // The scripts use the rig's helpers, and the build needs nothing else of the tests.
  zip: { includeSources: [".npmrc", "test/rig/*"], excludeSources: ["test/**"] },
  vite: () => ({ worker: { format: "es" }, build: { cssTarget: ["chrome123", "firefox140"] } }),
  manifest: ({ browser }) => ({
    name: "Keptlog",
    permissions: ["alarms", "storage", "unlimitedStorage"],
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
              id: "keptlog@keptlog.example",
              strict_min_version: "140.0",
              // Only to servers that the user sets. docs/privacy.md gives the reason for each.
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

import { defineConfig } from "wxt";

export default defineConfig({
  manifestVersion: 3,
  imports: false,
  vite: () => ({ worker: { format: "es" } }),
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
              // Transcripts, and the key that opens it, go to the memory server that the user connects.
              data_collection_permissions: {
                required: ["personalCommunications", "websiteContent", "authenticationInfo"],
              },
            },
          },
        }
      : { minimum_chrome_version: "120" }),
  }),
});

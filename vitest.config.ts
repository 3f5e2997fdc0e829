import { defineConfig } from "vitest/config";
import { FileOrder } from "./test/sequencer.ts";
import { TAGS } from "./test/tags.ts";

export default defineConfig({
  test: {
    tags: TAGS,
    setupFiles: ["test/setup.ts"],
    // Real servers and browsers are heavy, and some tests mostly wait.
    maxWorkers: 3,
    // A worker keeps its loaded and compiled modules from file to file, which saves over a third of the unit tests' time.
    isolate: false,
    // The fake IndexedDB makes many short-lived objects.
    execArgv: ["--max-semi-space-size=64"],
    sequence: { sequencer: FileOrder },
    testTimeout: 180_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000, interval: 100 }, requireAssertions: true },
    projects: [
      { extends: true, test: { name: "unit", include: ["test/unit/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          name: "companion",
          include: ["test/companion/*.test.ts"],
          exclude: process.platform === "win32" ? ["**/unix.test.ts"] : [],
        },
      },
      {
        extends: true,
        test: { name: "real", include: ["test/{contract,e2e}/**/*.test.ts"], globalSetup: "test/shared-server.ts" },
      },
    ],
  },
});

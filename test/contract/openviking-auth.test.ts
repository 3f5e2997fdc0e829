import { beforeAll, describe, expect, test } from "vitest";
import { memoryClient, startMemoryServer } from "../rig/memory-server.ts";
import { startModel } from "../rig/model.ts";

const bearer = (key) => ({ authorization: `Bearer ${key}` });

describe("with API keys", () => {
  let server;
  const as = (key) => memoryClient(server.url, server.workspace, bearer(key));
  beforeAll(async () => {
    server = await startMemoryServer(await startModel(), { auth_mode: "api_key", root_api_key: "root-key" });
  });

  test("/health takes no key at all, and refuses a wrong one", async () => {
    expect((await fetch(`${server.url}/health`)).status).toBe(200);
    expect((await fetch(`${server.url}/health`, { headers: bearer("wrong") })).status).toBe(401);
    expect((await server.api("GET", "/sessions")).status).toBe(401);
  });

  test("the root key cannot use sessions, and a user key can", async () => {
    expect((await as("root-key").api("GET", "/sessions")).status).toBe(403);
    const { user_key } = (
      await as("root-key").api("POST", "/admin/accounts", { account_id: "acme", admin_user_id: "dev" })
    ).result;
    expect((await as(user_key).api("POST", "/sessions", { session_id: "s" })).result.uri).toBe(
      "viking://user/dev/sessions/s",
    );
  });
});

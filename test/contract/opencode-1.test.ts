// Tests OpenCode 1's HTTP behaviour, on both the real engine and the fake that unit tests use.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { listSince } from "../../lib/recording/catch-up.ts";
import { createEngine } from "../../lib/sources/opencode/v1/client.ts";
import { toMessage } from "../../lib/sources/opencode/v1/records.ts";
import { createFakeEngine } from "../fakes/engine.ts";
import { conversation, event } from "../fakes/transcripts.ts";
import { startEngine } from "../rig/engine.ts";
import { startModel } from "../rig/model.ts";
import { until } from "../rig/process.ts";

const T = Date.UTC(2026, 0, 1);
const sessions = [conversation(T, 5), conversation(T + 1000, 0), conversation(T + 1000, 0)];
const access = { username: "", password: "", timeoutMs: 60_000, fetch };
const isDeletion = ({ kind }) => kind === "session-deleted";

async function real() {
  const engine = await startEngine(await startModel());
  for (const session of sessions) {
    writeFileSync(join(engine.home, "export.json"), JSON.stringify(session));
    await engine.cli("import", join(engine.home, "export.json"));
  }
  const addAndRemove = async () => {
    const { id } = await engine.session("Gone");
    await engine.api("DELETE", `/session/${id}`);
  };
  return { url: engine.url, addAndRemove };
}

async function fake() {
  const engine = createFakeEngine();
  for (const session of sessions) engine.load(session);
  const addAndRemove = () => {
    const { info } = conversation(Date.now(), 0);
    engine.emit(event("session.created", { info }), event("session.deleted", { info }));
  };
  return { url: await engine.serve(), addAndRemove };
}

describe.each([
  ["real", real],
  ["fake", fake],
])("the %s engine", (_, start) => {
  let server;
  let client;
  beforeAll(async () => {
    server = await start();
    client = createEngine({ ...access, url: server.url });
  });

  test("gives its version, and HTML for a route that it lacks", async () => {
    expect(await client.version()).toBe("1.19.5");
    await expect(createEngine({ ...access, url: `${server.url}/elsewhere` }).version()).rejects.toMatchObject({
      kind: "wrong-server",
    });
  });

  test("lists newest first, from a time on, with a cursor that skips equal times", async () => {
    const first = await client.sessions({ limit: 1 });
    expect(first.items[0].about.updated).toBe(T + 1000);
    expect((await client.sessions({ limit: 5, cursor: first.cursor })).items.map(({ id }) => id)).toEqual([
      sessions[0].info.id,
    ]);
    expect(await listSince(client)).toHaveLength(3);
    expect(await listSince(client, T + 1000)).toHaveLength(2);
  });

  test("pages messages from the newest back, each page oldest first", async () => {
    const { info, messages } = sessions[0];
    const newest = await client.messages(info.id, 6);
    const rest = await client.messages(info.id, 6, newest.cursor);
    expect([...rest.items, ...newest.items]).toEqual(messages.map(toMessage));
    expect(rest.cursor).toBeUndefined();
    expect([
      !!(await client.activity(info.id, (await client.session(info.id)).about.directory)),
      await client.whyUnrecordable(sessions[1].info.id),
    ]).toEqual([false, undefined]);
  });

  test("streams what happens, and answers 404 for a deleted session", async () => {
    const heard = [];
    async function listen() {
      for await (const { events } of client.events(AbortSignal.timeout(60_000))) {
        heard.push(...events);
        if (heard.some(isDeletion)) return;
      }
    }
    const listening = listen();
    // The engine says "connected" a moment before its subscription is live, so the first deletion may go unheard.
    const { sessionId } = await until("a deletion", async () => {
      await server.addAndRemove();
      return heard.find(isDeletion);
    });
    await listening;
    expect(heard[0].kind).toBe("connected");
    await expect(client.session(sessionId)).rejects.toMatchObject({ kind: "not-found" });
    await expect(client.messages(sessionId, 5)).rejects.toMatchObject({ kind: "not-found" });
  });
});

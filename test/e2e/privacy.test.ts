import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { createFakeEngine } from "../fakes/engine.ts";
import { conversation, sessionEvents, toolPart } from "../fakes/transcripts.ts";
import { ownMemory } from "../own-memory.ts";
import { violations } from "../rig/appearance.ts";
import { EXTRACTION } from "../rig/model.ts";
import { choose, fill, pick, press, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { LONG_TEST } from "../tags.ts";
import { launchForTest } from "./browsers.ts";

describe("what leaves the browser", () => {
  const projects = ["/home/u/acme", "/home/u/项目", "/home/u/文档"].map((worktree) => ({
    id: worktree,
    vcs: "git",
    worktree,
    sandboxes: [`${worktree}-fix`],
  }));
  let engine;
  let memory;
  let ext;
  let page;
  beforeEach(async () => {
    [engine, memory] = [Object.assign(createFakeEngine(), { projects }), await ownMemory()];
    ext = await launchForTest("chromium", { defaults: { engine: await engine.serve(), memory: memory.url } });
    await ext.commands.saveSettings({ delays: { settleMs: 200, catchUpMs: 1000, retryMaxMs: 2000 } });
    await ext.commands.connectMemory({ url: "127.0.0.1:1933", account: "", user: "" });
    await ext.commands.wake();
    await until("the stream", engine.listeners);
    page = await ext.open("options.html");
  });

  const countsOf = async (id) => (await ext.rows("sessions")).find((session) => session.id === id)?.counts;
  async function recorded(said, answered = "Done", place = {}) {
    const session = conversation(Date.now(), 1, place, () => [`${EXTRACTION.empty} ${said}`, answered]);
    engine.emit(...sessionEvents(session));
    await until("the session", async () => (await countsOf(session.info.id))?.present === 2);
    return session.info.id;
  }
  async function delivered(id) {
    await ext.commands.flush(id);
    await until("the delivery", async () => (await countsOf(id)).pending === 0, 120_000);
    return memory.archived(`oc-${id}`);
  }

  test("a rule shows what it covers, a pattern shows what it masks, and both hold", async () => {
    const inWorktree = await recorded("Hello", "Hi", { projectID: "/home/u/acme", directory: "/home/u/acme-fix" });
    await fill(page, "Projects kept local", "~/elsewhere");
    await pick(page, "Add a recorded project", "/home/u/acme");
    await fill(page, "Also mask", "/ACME-\\d{6}/i");
    await fill(page, "Try masking", "see acme-471100");
    await expect
      .poll(() => text(page, "#privacy"))
      .toMatch(/elsewhere matches no.*acme covers 1 session.*see <masked>/s);
    await press(page, "Save privacy rules");
    await expect.poll(() => text(page, "#privacy")).toContain("Saved");
    expect([await delivered(inWorktree), await violations(ext, page)]).toEqual([[], []]);

    const id = await recorded("see acme-471100, and wrap it in a <private> tag, then go on");
    expect((await delivered(id))[0].parts[0].text).toMatch(/see <masked>, and wrap it in a ?$/);
    const transcript = await ext.open(`sessions.html#/session/${id}`);
    await expect.poll(() => text(transcript, "[data-held-back]")).toMatch(/1 secret masked.*A tag is never closed/);
  });

  test("a message of a private session is sent only after a second press", LONG_TEST, async () => {
    const id = await recorded("The first", "The second");
    await ext.commands.keepLocal(id, true);
    const transcript = await ext.open(`sessions.html#/session/${id}`);
    await expect.poll(() => text(transcript, ".memory-bar, .turn > header")).toMatch(/^Private session.*private$/s);
    await press(transcript, "Send anyway");
    await press(transcript, "Keep it private");
    expect(await delivered(id)).toEqual([]);
    await press(transcript, "Send anyway");
    await press(transcript, "Send this message");
    await expect.poll(async () => (await countsOf(id)).committed).toBe(1);
  });

  test("projects that would share a name in memory are warned of, until one has its own", LONG_TEST, async () => {
    const place = (folder) => ({ projectID: folder, directory: folder });
    const [id] = [await recorded("Hi", "Hi", place("/home/u/项目")), await recorded("Hi", "Hi", place("/home/u/文档"))];
    await expect.poll(() => text(page, "#memory")).toContain("their memories mix");
    await fill(page, "/home/u/项目", "git@github.com:Acme/shop.git", "#memory");
    await press(page, "Save project names");
    await expect.poll(() => text(page, "#memory")).not.toContain("their memories mix");
    expect((await delivered(id))[0].peer_id).toBe("github.com-acme-shop");
  });

  test(
    "a word that the server's vault took is named, and is removed after the user has seen the cost",
    LONG_TEST,
    async () => {
      const first = await recorded("interface Login {\n  password: string;\n}");
      await delivered(first);
      await expect.poll(() => text(page, "#memory")).toContain("took the word “string”");
      await press(page, "Remove from the vault");
      await expect.poll(() => text(page, "dialog")).toContain(`oc-${first}`);
      await press(page, "Remove it");
      await expect.poll(() => text(page, "#memory")).not.toContain("took the word");
      const [row] = await delivered(await recorded("password: string;", "It is a string"));
      expect(row.parts[0].text).toContain("password: <masked>;");
      const { result } = await memory.api("GET", `/privacy-configs/session/oc-${first}`);
      expect(JSON.stringify(result?.current ?? {})).not.toContain('"string"');
    },
  );

  test("an output of 20 MB is cut for the server, and shown here a window at a time", LONG_TEST, async () => {
    const output = `${"A line of the log.\n".repeat(1_050_000)}The needle`;
    const id = await recorded("Run it", toolPart("bash", { command: "cat log" }, output));
    expect(await delivered(id)).toHaveLength(2);
    const transcript = await ext.open(`sessions.html#/session/${id}`);
    await expect.poll(() => text(transcript, "[data-held-back]")).toContain("past the memory server's limit");
    await transcript.click("article details summary");
    await press(transcript, "End");
    await expect.poll(async () => (await text(transcript, "main")).includes("The needle")).toBe(true);
    expect((await text(transcript, "main")).length).toBeLessThan(100_000);
  });

  test("an import that is cut short says so, until it is run again", LONG_TEST, async () => {
    const file = join(scratch("import"), "long.json");
    const long = conversation(Date.now(), 1500);
    writeFileSync(file, JSON.stringify(long));
    const importing = async () => {
      const tab = await ext.open("sessions.html#/import");
      await choose(tab, [file]);
      return tab;
    };
    const first = await importing();
    await until("the first messages", async () => (await countsOf(long.info.id))?.present > 0);
    await first.close();
    await expect.poll(() => text(page, "main")).toContain("The import of long.json was cut short");
    await importing();
    await expect.poll(async () => (await countsOf(long.info.id)).present).toBe(3000);
    await page.bringToFront();
    await expect.poll(() => text(page, "main")).not.toContain("cut short");
  });
});

// Scenarios of problems with extraction, with memories, and with taking a session back.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { hash64 } from "../../lib/transcript/hash.ts";
import { memoryClient, startMemoryServer } from "../rig/memory-server.ts";
import { remember } from "../rig/model.ts";
import { until } from "../rig/process.ts";
import { startProxy } from "../rig/proxy.ts";
import { append } from "./delivery.ts";
import { breaking, refusal } from "./world.ts";

/** Reviews a withdrawal. Resolves with a function that confirms it, with every offered memory selected. */
export async function review(w, kind, sessionId) {
  const { agreed, vault, secrets } = await w.commands.reviewWithdrawal(sessionId, kind);
  const memories = await w.commands.offerMemories([{ sessionId, holding: secrets.memories }]);
  return () => w.commands.withdraw(kind, [{ sessionId, agreed, vault, memories }]);
}

export async function teach(w, text) {
  const session = await w.deliver("Teach", remember("runner", text));
  const isTraced = async () => (await w.db.changes.toArray()).some(({ origin }) => origin?.sessionId === session.id);
  await until("the memory", isTraced);
  await w.commands.refreshMemories();
  return { session, ...(await w.db.memories.filter(({ uri }) => uri.includes("runner")).first()) };
}

export const MEMORIES = [
  {
    name: "a server of its own is stopped, has its model refuse, has extraction off, and then wants a key",
    codes: {
      "extraction.failed": /model settings.*Try again/,
      "session.replaced": "",
      "memory.unreachable": /Start openviking-server/,
      "extraction.off": /memory.extraction_enabled/,
      "memory.auth": /user key/,
    },
    alerts: ["extraction-failed", "extraction-off"],
    setsUp: true,
    needsRealServer: true,
    timeoutMs: 400_000,
    async run(w) {
      const toModel = await startProxy(new URL(w.model.url).origin);
      const server = await startMemoryServer({ url: `${toModel.url}/v1` }, {}, { extraction_enabled: false });
      onTestFinished(() => server.stop().then(toModel.stop));
      async function restartWith(section, settings) {
        await server.stop();
        await w.bad(/No memory server answers/);
        const file = join(server.workspace, "../ov.conf");
        const config = JSON.parse(readFileSync(file, "utf8"));
        writeFileSync(file, JSON.stringify({ ...config, [section]: { ...config[section], ...settings } }));
        await server.start();
      }
      w.memoryLogin.url = server.url;
      await w.setUp();
      await w.deliver();
      await w.alert("extraction-off", /^Fix login: is archived, but extraction is switched off/);
      await restartWith("memory", { extraction_enabled: true });

      const mend = breaking(toModel, /chat/, { kind: "answer", status: 401, body: { error: { message: "Bad key" } } });
      const { id } = await w.deliver("Add CSV export");
      const { remedy } = await w.alert("extraction-failed", /^Add CSV export: extraction failed.*401/);
      expect(remedy).toEqual({ kind: "extract again", sessionId: id });
      mend();
      await (await review(w, "replace", id))();
      await w.logged("extraction.done");
      await w.ok();

      await restartWith("server", { auth_mode: "api_key", root_api_key: "root-key" });
      await w.bad(/refuses the key/);
      const admin = memoryClient(server.url, "", { authorization: "Bearer root-key" });
      const { result } = await admin.api("POST", "/admin/accounts", { account_id: "acme", admin_user_id: "dev" });
      await w.commands.connectMemory({ ...w.memoryLogin, key: result.user_key }, "from-now");
    },
  },
  {
    name: "a memory is corrected, forgotten and put back, and returns after it is forgotten",
    codes: {
      "memories.unread": /tried again/,
      "memories.corrected": "",
      "memories.forgotten": "",
      "memories.restored": "",
      "memories.returned": /forget or keep it/,
    },
    alerts: ["memory-returned"],
    async run(w) {
      const { uri, text } = await teach(w, "Uses jest");
      const mend = breaking(w.toMemory, /fs\/tree/, refusal(500));
      await w.commands.refreshMemories();
      mend();
      await w.commands.correctMemory(uri, hash64(text), "Uses vitest");
      await w.commands.forgetMemory(uri, hash64("Uses vitest"));
      await w.commands.putBackMemory(uri);
      await w.commands.forgetMemory(uri, hash64("Uses vitest"));
      await teach(w, "Uses jest");
      const { remedy } = await w.alert("memory-returned", /^Uses jest: a memory that you forgot is back/);
      await w.commands.keepMemory(remedy.uri);
    },
  },
  {
    name: "a take-back stops for a row that the user has not seen, fails once, and spares a memory that has changed",
    codes: {
      "withdrawal.stopped": /look again/,
      "withdrawal.failed": /tried again/,
      "memories.kept": /forget it if you still want to/,
      "session.taken-back": "",
    },
    alerts: ["withdrawal-stopped"],
    async run(w) {
      const { session, uri, text } = await teach(w, "Uses jest");
      const agree = await review(w, "take back", session.id);
      await append(w, `oc-${session.id}`, [{ type: "text", text: "Captured since" }]);
      await agree();
      const { remedy } = await w.alert("withdrawal-stopped", /^Teach: taking it back has stopped/);
      const agreeAgain = await review(w, "take back", remedy.sessionId);
      await w.commands.correctMemory(uri, hash64(text), "Uses vitest");
      const mend = breaking(w.toMemory, /^DELETE/, refusal(500));
      await agreeAgain();
      await w.bad(/Taking back “Teach” failed/);
      mend();
      await w.logged("session.taken-back");
      expect(await w.commands.forgetMemory(uri, hash64("Uses vitest"))).toBe("done");
    },
  },
];

// Scenarios in which private content gets onto the memory server, or stays there.
import { claudeSession, importBytes } from "../fakes/jsonl-files.ts";
import { until } from "../rig/process.ts";
import { append } from "./delivery.ts";
import { review, teach } from "./memories.ts";

export const PRIVACY = [
  {
    name: "a plugin captures a session that is kept local",
    codes: { "session.exposed": /take the session back/ },
    alerts: ["exposed"],
    async run(w) {
      const { id } = await w.talk();
      await w.commands.keepLocal(id, true);
      await append(w, `oc-${id}`, [{ type: "text", text: "Captured" }]);
      const { remedy } = await w.alert("exposed", /^Fix login: is private, but the memory server holds it/);
      await (await review(w, "take back", remedy.sessionId))();
      await w.logged("session.taken-back");
    },
  },
  {
    name: "a session that was sent turns out to be a copy",
    alerts: ["sent-wrongly"],
    async run(w) {
      const session = claudeSession();
      const turn = session.turn(w.prompt());
      const marked = `${turn}${session.turn(w.prompt())}`;
      await importBytes(w, turn);
      await w.commands.choose(session.id, "send");
      await until("the commit", async () => (await w.session(session.id)).counts.committed === 2);
      await importBytes(w, marked.replaceAll('"isSidechain":false', '"forkedFrom":{"sessionId":"another"}'));
      const { remedy } = await w.alert("sent-wrongly", /was sent a copy of another session's messages/);
      await (await review(w, "take back", remedy.sessionId))();
      await w.logged("session.taken-back");
    },
  },
  {
    name: "the record of an extraction quotes a secret after a replacement",
    codes: { "withdrawal.incomplete": /names each place/ },
    alerts: ["secret-left"],
    async run(w) {
      const { session } = await teach(w, "Logs in with quince7pudding");
      await w.commands.saveSettings({ maskPatterns: ["quince\\w+"] });
      const { agreed, vault } = await w.commands.reviewWithdrawal(session.id, "replace");
      await w.commands.withdraw("replace", [{ sessionId: session.id, agreed, vault, memories: [] }]);
      const { remedy } = await w.alert("secret-left", /^Teach: the memory server still gives out a secret/);
      await (await review(w, "replace", remedy.sessionId))();
      await until("the search", async () => (await w.session(session.id)).removalCheck.result?.left.length === 0);
    },
  },
];

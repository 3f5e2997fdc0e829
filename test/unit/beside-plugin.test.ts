import fc from "fast-check";
import { expect, test } from "vitest";
import { pairInOrder } from "../../lib/delivery/model/match-rows.ts";
import { MEMORY_SERVER } from "../../lib/destinations/registry.ts";
import { delivering } from "../fakes/delivering.ts";
import { conversation, sessionEvents } from "../fakes/transcripts.ts";

const rowsOf = (...said) =>
  said.map(([role, text], i) => ({ id: `plugin_${i}`, role, parts: [{ type: "text", text }] }));

test.each(["live", "archived"])(
  "the plugin's %s rows are adopted, each once, and only the rest is sent",
  async (at) => {
    const k = await delivering(3, (turn) => ["yes", `Answer ${turn} in full`]);
    const rows = rowsOf(
      ["user", "yes"],
      ["assistant", "Answer 0 in full"],
      ["user", "yes"],
      ["assistant", "Answer 1 in…"],
    );
    k.memory.sessions.set(k.name, at === "live" ? { live: rows, archives: [] } : { live: [], archives: [rows] });
    await k.flush(k.id);
    await k.commands.accept(k.id);
    await k.run();
    expect(k.archivedIds().slice(4)).toEqual(k.ids.slice(3));
    await k.commands.verify(k.id);
    expect([await k.states(k.id), (await k.verdict()).level]).toEqual([Array(6).fill("committed"), "ok"]);
  },
);

test("a prompt that is repeated after the plugin's rows were accepted is sent", async () => {
  const k = await delivering(1, () => ["yes", "Done"]);
  const rows = rowsOf(["user", "yes"], ["user", "yes"], ["assistant", "Done"]);
  k.memory.sessions.set(k.name, { live: [], archives: [rows] });
  await k.flush(k.id);
  await k.commands.accept(k.id);
  await k.turn("yes", "Done");
  await k.flush(k.id);
  expect(k.archivedIds().slice(3)).toEqual(k.ids.slice(2));
});

test("rows pair with equal messages, in order and once each, and all are found when some messages were left out", () => {
  const items = fc.array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.boolean(), fc.boolean()), { maxLength: 30 });
  fc.assert(
    fc.property(items, (drawn) => {
      const messages = drawn.map(([textHash], at) => ({ textHash, callIds: [], at }));
      const rows = drawn
        .flatMap(([textHash, kept, stray]) => [...(kept ? [textHash] : []), ...(stray ? ["stray"] : [])])
        .map((textHash, at) => ({ textHash, callIds: [], at }));
      const pairs = pairInOrder(rows, messages);
      const follows = ([row, message], i) =>
        i === 0 || (row.at > pairs[i - 1][0].at && message.at > pairs[i - 1][1].at);
      expect(pairs.every(follows) && pairs.every(([row, message]) => row.textHash === message.textHash)).toBe(true);
      expect(pairs).toHaveLength(drawn.filter(([, kept]) => kept).length);
    }),
  );
});

test("a session that the plugin made stops committing by itself before we append", async () => {
  const k = await delivering(1);
  k.memory.sessions.set(k.name, { live: [], archives: [], policy: { message_count_threshold: 10 } });
  await k.flush(k.id);
  expect([k.memory.sessions.get(k.name).policy, k.archivedIds()]).toEqual([null, k.ids]);
});

test.each([
  "git@github.com:Acme/shop.git",
  "https://me@github.com:8443/Acme/shop/",
  "ssh://git@github.com/acme/shop.git",
  "github.com-acme-shop",
])("%s names the peer as the plugin does", (typed) => {
  expect(MEMORY_SERVER.peerFromInput(typed)).toBe("github.com-acme-shop");
});

test("a repository's folders share its root's peer, a folder outside any has none, and the user can set one", async () => {
  const k = await delivering(0);
  k.engine.projects = [{ id: "app", vcs: "git", worktree: "/home/dev/my app", sandboxes: ["/var/fix"] }];
  async function peerAt(projectID, directory) {
    const session = conversation(k.now(), 1, { projectID, directory });
    await k.record(...sessionEvents(session));
    await k.flush(session.info.id);
    return k.memory.archived(`oc-${session.info.id}`)[0].peer_id;
  }
  expect([await peerAt("app", "/home/dev/my app/web"), await peerAt("app", "/var/fix")]).toEqual(
    Array(2).fill("-home-dev-my-app"),
  );
  expect(await peerAt("global", "/home/dev/notes")).toBeUndefined();
  await k.commands.saveSettings({ peers: [{ project: "/home/dev/my app", name: "github.com-acme-app" }] });
  expect(await peerAt("app", "/var/fix")).toBe("github.com-acme-app");
});

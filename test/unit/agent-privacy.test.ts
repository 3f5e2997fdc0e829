// Whatever an agent asks, it gets only its own project's history, masked.
import fc from "fast-check";
import { expect, test } from "vitest";
import { configAfterRestore } from "../../lib/settings/after-restore.ts";
import { defaultSettings } from "../../lib/settings/settings.ts";
import { setMeta } from "../../lib/store/core/meta.ts";
import { APP, asking, CLOSED, inProject, OTHER } from "../fakes/asking.ts";
import { event, sessionInfo, textPart, toolPart } from "../fakes/transcripts.ts";
import { slowRuns } from "../tags.ts";

const SECRET = "Zq7Lm2Xc9Vb4Nt6K";
const FILE = `${APP}/shared.ts`;

/** Each hides a word in a text. */
const HIDING = [
  (word) => `<private>${"filler ".repeat(60)}${word}</private>`,
  (word) => `${"x ".repeat(55)}DB_PASSWORD=${SECRET}${word}\n`,
  (word) => `TICKET-${word}`,
  (word) => `<private>never closed ${word}`,
];

/** A turn that has the text in every place that an answer could take it from. */
const turnWith = (text) => [
  `garden ${text}`,
  [
    { type: "reasoning", text: "garden hiddenreasoning", time: { start: 1, end: 2 } },
    toolPart("bash", { command: `grep garden ${text}` }, `Error: garden ${text}`, { metadata: { exit: 1 } }),
    toolPart("edit", { filePath: FILE, oldString: "old", newString: `garden ${text}` }, "Done"),
    toolPart("todowrite", { todos: [{ content: `garden ${text}`, status: "pending" }] }, ""),
    textPart("garden hiddenaddition", { synthetic: true }),
    textPart(`I decided on a garden ${text}`),
  ],
];

/** Each puts a recorded session out of reach. */
const WITHHOLDING = {
  "another project": { more: inProject(OTHER) },
  "a folder beside it": { more: { projectID: "global", directory: `${APP}le` } },
  "a private project": { more: inProject(CLOSED) },
  "kept local": { after: (k, id) => k.commands.keepLocal(id, true) },
  deleted: { after: (k, id) => k.commands.deleteSession(id, false) },
  "deleted in the agent": {
    after: (k, id) => k.record(event("session.deleted", { info: sessionInfo(k.now(), { id, ...inProject(APP) }) })),
  },
  skipped: {
    after: async (k, id) =>
      k.commands.choose(
        id,
        "skip",
        (await k.messages(id)).map((one) => one.id),
      ),
  },
  "moved from another project": {
    more: inProject(OTHER),
    after: (k, id) => k.record(event("session.updated", { info: sessionInfo(k.now(), { id, ...inProject(APP) }) })),
  },
};

async function everythingGiven(k, ids) {
  const requests = [
    ...["garden", "has:edit", "is:error", `project:${OTHER} garden`].flatMap((query) =>
      [1, 2].map((page) => ["search", { query, page }]),
    ),
    ["blame", { path: "shared.ts" }],
    ["blame", { path: FILE, line: "garden" }],
    ...[...ids, "latest"].flatMap((session) => [
      ["read", { session }],
      ["read", { session, turn: 1 }],
      ["brief", { session }],
      ["continue", { session, agent: "claude" }],
    ]),
  ];
  const answers = await Promise.all(requests.map((request) => k.ask(...request).catch((error) => error.message)));
  return JSON.stringify([answers, [...k.briefs.values()]]);
}

test("no answer has what is hidden, withheld or another project's, and each has the rest", async () => {
  const session = fc.record({
    hiding: fc.constantFrom(...HIDING),
    withheld: fc.option(fc.constantFrom(...Object.keys(WITHHOLDING)), { freq: 3 }),
    isIndexed: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(session, { minLength: 2, maxLength: 4 }), async (sessions) => {
      const k = await asking({ localProjects: [CLOSED], maskPatterns: ["TICKET-\\w+"] });
      const ids = [];
      for (const [i, { hiding, withheld, isIndexed }] of sessions.entries()) {
        const { more, after } = WITHHOLDING[withheld] ?? {};
        const said = `${withheld ? "hidden" : "open"}word${i} ${hiding("hiddenspan")}`;
        ids.push(await k.talk([turnWith(said)], { title: "About hiddenspan", ...more }));
        if (isIndexed) await k.index().then(() => k.ask("search", { query: "garden" }));
        await after?.(k, ids[i]);
      }
      const given = await everythingGiven(k, ids);
      expect(given.match(new RegExp(`.{0,80}(?:hidden|${SECRET.slice(0, 5)}).{0,20}`))?.[0]).toBeUndefined();
      for (const [i, { withheld }] of sessions.entries()) expect(given.includes(`openword${i}`)).toBe(!withheld);
      // A search for a hidden word does not even show that it is there.
      for (const query of ["hiddenspan", `"PASSWORD=${SECRET}"`, "hiddenreasoning", "hiddenspam"])
        expect((await k.ask("search", { query })).json.turns).toEqual([]);
    }),
    slowRuns(40),
  );
});

test("a project has its subfolders and worktrees, a plain folder only itself, and a shared project is open to all", async () => {
  const k = await asking();
  const places = [
    inProject(APP),
    inProject(APP, `${APP}-worktree`),
    inProject(OTHER),
    { projectID: "global", directory: "/home/dev/notes" },
  ];
  for (const [i, place] of places.entries()) await k.talk([[`garden ${i}`, "Yes"]], place);
  const found = async (folder, caller) =>
    (await k.ask("search", { query: "garden" }, { folder, ...caller })).json.turns
      .map(({ passages }) => Number(passages[0].text.at(-1)))
      .sort();
  expect(
    await Promise.all([`${APP}/src`, `${APP}-worktree`, "/home/dev/notes", "/home/dev", "/"].map((one) => found(one))),
  ).toEqual([[0, 1], [0, 1], [3], [], []]);
  expect(await found(OTHER, { sessionId: await k.talk([["Hello", "Hi"]]) })).toEqual([0, 1]);
  await k.ask("recall", { start: "begun" }, { sessionId: "not recorded yet" });
  expect(await found(OTHER, { sessionId: "not recorded yet" })).toEqual([0, 1]);
  await k.commands.saveSettings({ sharedProjects: [OTHER] });
  expect(await found(APP)).toEqual([0, 1, 2]);
});

test("tool output stays here if the user does not send it", async () => {
  const k = await asking({ sendToolOutput: false });
  const id = await k.talk([
    ["garden", [toolPart("bash", { command: "ls garden" }, "Error: hiddenoutput", { metadata: { exit: 1 } })]],
  ]);
  expect(await everythingGiven(k, [id])).toMatch(/^(?!.*hidden).*ls garden/);
});

test("nothing is given until the user agrees, while a rule is broken or a restore runs, or once it is turned off", async () => {
  const k = await asking({ answersAgents: undefined });
  const id = await k.talk([["garden", "Yes"]]);
  const read = () => k.ask("read", { session: id });
  await expect(read()).rejects.toThrow("until you agree");
  await expect(k.ask("recall", { prompt: "garden" })).rejects.toThrow("until you agree");
  expect((await k.handler.commands.continueSession(id, "Codex")).brief).toContain("garden");
  await k.commands.saveSettings({ answersAgents: false });
  await expect(read()).rejects.toThrow("turned off");
  await expect(k.handler.commands.continueSession(id, "Codex")).rejects.toThrow("turned off");
  expect([await k.ask("recall", { prompt: "garden" }, { sessionId: id }), k.queries()]).toEqual([{}, []]);
  await k.commands.saveSettings({ answersAgents: true });
  await setMeta(k.db, "restoreBegan", k.now());
  await expect(read()).rejects.toThrow("backup has your privacy rules");
  await k.commands.beginRestore({
    installedAt: 0,
    settings: { ...defaultSettings(), maskPatterns: ["(?=x)"] },
    connection: null,
  });
  await expect(read()).rejects.toThrow("rule cannot run");
  expect(k.codes().filter((code) => code === "recall.refused")).toHaveLength(6);
});

test("a restore never turns it on, and keeps it off if either side has it off", () => {
  const config = (answersAgents) => ({
    installedAt: 1,
    settings: { ...defaultSettings(), answersAgents },
    connection: null,
  });
  const after = (ours, theirs) => configAfterRestore(config(ours), config(theirs), true).settings.answersAgents;
  expect([after(undefined, true), after(false, true), after(true, false), after(true, undefined)]).toEqual([
    undefined,
    false,
    false,
    true,
  ]);
});

test("a malformed, large or too frequent request is refused with its cause, and recalls go on", async () => {
  const k = await asking();
  await expect(k.ask("search", { query: "x".repeat(1001) })).rejects.toThrow(
    "“query” may have at most 1000 characters.",
  );
  await expect(k.ask("search", { query: 5 })).rejects.toThrow("“query” must be a text.");
  await expect(k.ask("search", {})).rejects.toThrow("“query” is missing.");
  await expect(k.ask("search", { query: " " })).rejects.toThrow("Give some words");
  await expect(k.ask("read", { session: "a", turn: 0.5 })).rejects.toThrow("“turn” must be a whole number from 1.");
  await expect(k.handler.answer({ ask: "brief", args: null })).rejects.toThrow("“args” are wrong.");
  const results = await Promise.allSettled(Array.from({ length: 600 }, () => k.ask("search", { query: " " })));
  expect(results.filter(({ reason }) => /at most 600 requests a minute/.test(reason.message))).toHaveLength(1);
  expect(await k.ask("recall", { start: "begun" })).toEqual({});
  k.wait(60_000);
  expect((await k.ask("search", { query: "x" })).json.turns).toEqual([]);
});

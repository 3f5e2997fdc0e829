// History that an agent has copied into a new file, as the companion finds it.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { removeSession } from "../../lib/store/edit/remove-session.ts";
import { titleOf } from "../../lib/transcript/session.ts";
import { dump } from "../fakes/files.ts";
import { following } from "../fakes/following.ts";
import { importBytes } from "../fakes/jsonl-files.ts";
import { usageOf } from "../fakes/reading.ts";
import { slowRuns } from "../tags.ts";

const [PROMPT, ANSWER] = ["Where is the spare key?", "Under the tapir."];
const isToldOf = (text) => text.includes("spare key") || text.includes("tapir");

/** Each kind creates a session, and returns it with a function that copies it. */
const KINDS = {
  "a fork of Claude Code's": (k) => [k.claude().turn(PROMPT, ANSWER), (origin) => origin.fork()],
  "a fork of a session that was stopped before its first answer": (k) => [
    k.claude().ask(PROMPT),
    (origin) => origin.fork(),
  ],
  "a session sent to the background": (k) => [k.claude().turn(PROMPT, ANSWER), (origin) => origin.sendToBackground()],
  "a session that Codex has imported": (k) => [k.claude().turn(PROMPT, ANSWER), (origin) => origin.importIntoCodex()],
  "a legacy fork of Codex's": (k) => [k.codex().turn(PROMPT, ANSWER), (origin) => origin.fork()],
  "Codex's fork of its import of a fork": (k) => [
    k.claude().turn(PROMPT, ANSWER),
    (origin) => origin.fork().importIntoCodex().fork(),
  ],
};

describe.each(Object.keys(KINDS))("%s", (kind) => {
  /** `meanwhile` runs once the origin is recorded. */
  async function copied(meanwhile, options) {
    const k = await following(options);
    const [origin, copyOf] = KINDS[kind](k);
    await k.follow();
    await meanwhile(k, origin);
    k.wait(5000);
    k.memory.requests.length = 0;
    const copy = copyOf(origin).turn("Water the beans.", "Done.");
    await k.deliverAll();
    return Object.assign(k, { origin, copy });
  }
  const OWN = ["Water the beans.", "Done."];

  test("sends only its own turn, and is titled by it", async () => {
    const k = await copied(() => {});
    expect([k.sent(k.copy), k.sent(k.origin)[0], titleOf(await k.session(k.copy.id))]).toEqual([OWN, PROMPT, OWN[0]]);
    expect(await k.alerts()).toEqual([]);
  });

  test("is local if its origin is kept local", async () => {
    const k = await copied((k, { id }) => k.commands.keepLocal(id, true));
    expect([...k.memory.sessions.keys(), (await k.session(k.copy.id)).keepLocal]).toEqual([true]);
  });

  test("is local if its origin was kept local and then pruned", async () => {
    const k = await copied(async (k, { id }) => {
      await k.commands.keepLocal(id, true);
      await removeSession(k.db, id, { by: "retention" }, k.now());
    });
    expect([...k.memory.sessions.keys(), (await k.session(k.copy.id)).keepLocal]).toEqual([true]);
  });

  test("is local if its origin was taken back", async () => {
    const k = await copied(async (k, { id }) => {
      await k.deliverAll();
      await k.withdraw("take back", id);
    });
    expect([...k.memory.sessions.keys(), isToldOf(k.requested())]).toEqual([false]);
  });

  test("does not send again what was delivered and then pruned", async () => {
    const k = await copied(async (k, { id }) => {
      await k.deliverAll();
      await removeSession(k.db, id, { by: "retention" }, k.now());
    });
    expect([k.sent(k.copy), isToldOf(k.requested())]).toEqual([OWN, false]);
  });

  test("does not bring back what was deleted, even as a title", async () => {
    const k = await copied((k, { id }) => k.commands.deleteSession(id, false));
    expect([k.sent(k.copy), isToldOf(JSON.stringify(await dump(k.db)))]).toEqual([OWN, false]);
  });

  test("loses its copy when its origin is deleted afterwards", async () => {
    const k = await copied(() => {});
    await k.commands.deleteSession(k.origin.id, false);
    const { sessions, bodies, chunks, messages } = await dump(k.db);
    expect(isToldOf(JSON.stringify([sessions, bodies, chunks, messages]))).toBe(false);
  });

  test.each(["user", "retention"])("still follows its origin when it goes on after removal by the %s", async (by) => {
    const k = await copied(() => {}, { settings: { localProjects: ["/home/dev/clinic"] } });
    await removeSession(k.db, k.copy.id, { by, onServer: false }, k.now());
    k.wait(5000);
    k.copy.turn("Pick the peas.", "Picked.");
    await k.deliverAll();
    await k.commands.keepLocal(k.origin.id, true);
    k.copy.turn("Lift the leeks.", "Lifted.");
    await k.deliverAll();
    expect([k.sent(k.copy), await k.alerts()]).toEqual([[...OWN, "Pick the peas.", "Picked."], []]);
  });

  test("is known for a copy when it is read before its origin", async () => {
    const k = await following({ settings: { sendToolOutput: false } });
    const [origin, copyOf] = KINDS[kind](k);
    k.wait(5000);
    const copy = copyOf(origin).turn(...OWN);
    await k.deliverAll();
    expect([k.sent(copy), k.requested().split(PROMPT).length - 1]).toEqual([OWN, 1]);
  });
});

async function copyOfMissingOrigin(how) {
  const k = await following();
  const origin = k.claude().turn(PROMPT, ANSWER);
  origin.move();
  const copy = origin[how]().turn("Go on.", "Done.");
  await k.deliverAll();
  return { k, origin, copy };
}

test.each(["fork", "importIntoCodex"])(
  "a marked copy (%s) waits for an origin that is not found, until the user decides",
  async (how) => {
    const { k, copy } = await copyOfMissingOrigin(how);
    expect([k.sent(copy), await k.alerts()]).toMatchObject([
      [],
      [{ kind: "in-doubt", remedy: { sessionId: copy.id } }],
    ]);
    await k.commands.choose(copy.id, "send", []);
    await k.deliverAll();
    expect([k.sent(copy), await k.alerts()]).toEqual([["Go on.", "Done."], []]);
  },
);

test.each(["fork", "importIntoCodex"])(
  "a marked copy (%s) follows the rule on an origin that is imported later",
  async (how) => {
    const { k, origin, copy } = await copyOfMissingOrigin(how);
    await importBytes(k, origin.text());
    await k.commands.keepLocal(origin.id, true);
    await k.deliverAll();
    expect([k.sent(copy), await k.states(copy.id), await k.alerts()]).toEqual([[], Array(4).fill("local"), []]);
  },
);

test("equal prompts are no copies: two that say yes, and a script's daily run", async () => {
  const k = await following();
  const sessions = [k.claude, k.claude, k.codex, k.codex].map((start) =>
    start().turn("yes", "Done.").turn("yes", "Done."),
  );
  await k.follow();
  await k.commands.keepLocal(sessions[0].id, true);
  await k.commands.deleteSession(sessions[2].id, false);
  k.wait(86_400_000);
  sessions.push(
    k.claude().turn("yes", "Done.").turn("yes", "Done."),
    k.codex().turn("yes", "Done.").turn("yes", "Done."),
  );
  await k.deliverAll();
  expect(sessions.map((session) => k.sent(session).length)).toEqual([0, 4, 0, 4, 4, 4]);
});

test("sessions that Codex imports in the same millisecond are no copies of each other", async () => {
  const k = await following();
  const [secret, open] = [k.claude().turn(PROMPT, ANSWER), k.claude().turn("Name a herb.", "Sage.")];
  await k.follow();
  await k.commands.keepLocal(secret.id, true);
  const [now, moment] = [k.clock.now, k.now()];
  k.clock.now = () => moment;
  const copies = [secret, open].map((origin) => origin.importIntoCodex());
  k.clock.now = now;
  for (const copy of copies) copy.turn("Go on.", "Done.");
  await k.deliverAll();
  expect(copies.map(k.sent)).toEqual([[], ["Go on.", "Done."]]);
});

test("a legacy fork that asks its origin's last question again sends the new turn", async () => {
  const k = await following();
  const fork = k.codex().turn("Name a herb.", "Sage.").fork().turn("Name a herb.", "Sage.");
  await k.deliverAll();
  expect(k.sent(fork)).toEqual(["Name a herb.", "Sage."]);
});

test("a deleted session stays deleted when Codex archives it", async () => {
  const k = await following();
  const session = k.codex().turn(PROMPT, ANSWER);
  await k.follow();
  await k.commands.deleteSession(session.id, false);
  session.archive();
  await k.deliverAll();
  expect([await k.session(session.id), isToldOf(JSON.stringify(await dump(k.db)))]).toEqual([undefined, false]);
});

test.each([
  ["a program's session", (k) => k.codex(undefined, { source: { subagent: { other: "guardian" } } })],
  ["a subagent", (k) => k.codex(undefined, { source: { subagent: { thread_spawn: { parent_thread_id: "parent" } } } })],
])(
  "%s stays local when it goes on after it was pruned, though only its first line says what it is",
  async (_, start) => {
    const k = await following();
    const session = start(k).turn("One.");
    await k.follow();
    await removeSession(k.db, session.id, { by: "retention" }, k.now());
    k.wait(5000);
    session.turn("Two.");
    await k.deliverAll();
    expect([k.sent(session), await k.states(session.id)]).toEqual([[], ["local", "local"]]);
  },
);

test("an import counts the deleted messages that it left out of a fork", async () => {
  const k = await following({ isOn: false });
  const origin = k.claude().turn(PROMPT, ANSWER);
  await importBytes(k, origin.text());
  await k.commands.deleteSession(origin.id, false);
  const { sessions } = await importBytes(k, origin.fork().turn("Go on.").text());
  expect(sessions).toMatchObject([{ title: "Go on.", added: 2, deleted: 2 }]);
});

test("in any family of copies, read in any order, each turn is sent once and each answer counts once", async () => {
  const step = fc.record({ of: fc.nat(), does: fc.nat(), isRead: fc.boolean(), lateness: fc.nat() });
  const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 9 }), async (steps) => {
    const k = await following();
    const [sessions, said] = [[], []];
    let answersOfClaude = 0;
    function turn(session) {
      const texts = [`Prompt ${said.length}.`, `Answer ${said.length}.`];
      said.push(...texts);
      answersOfClaude += Number(session.file.format === "claude-code");
      return session.turn(...texts);
    }
    sessions.push(turn(k.claude()), turn(k.codex()));
    for (const { of, does, isRead, lateness } of steps) {
      const session = sessions[of % sessions.length];
      const ways = ["", "fork", "sendToBackground", "importIntoCodex"].filter((way) => !way || session[way]);
      const way = ways[does % ways.length];
      k.wait(1000);
      if (way) sessions.push(turn(session[way]()));
      else turn(session);
      // The file that changed last is read first.
      sessions[lateness % sessions.length].write();
      if (isRead) await k.deliverAll();
    }
    await k.deliverAll();
    expect(sessions.flatMap(k.sent).sort()).toEqual(said.sort());
    expect((await usageOf(k)).input).toBe(100 * answersOfClaude);
  });
  await fc.assert(property, slowRuns(15));
});

describe.each(["fork", "sendToBackground", "importIntoCodex"])("a copy (%s) of a fork", (how) => {
  const COMMAND =
    "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the tapir</command-args>";
  const OPENINGS = [PROMPT, COMMAND, `<ide_opened_file>a.ts</ide_opened_file>\n${PROMPT}`];

  async function forked(prompt) {
    const k = await following();
    const first = k.claude().turn("Name a herb.", "Sage.");
    k.wait(5000);
    const fork = first.fork().turn(prompt, ANSWER);
    await k.follow();
    k.wait(5000);
    return { k, first, fork };
  }

  test.each(OPENINGS)("is local if the fork is, which begins with %s", async (prompt) => {
    const { k, first, fork } = await forked(prompt);
    await k.commands.keepLocal(fork.id, true);
    const [copy, ofFirst] = [fork, first].map((origin) => origin[how]().turn("Go on.", "Done."));
    await k.deliverAll();
    expect([k.sent(copy), k.sent(ofFirst), await k.alerts()]).toEqual([[], ["Go on.", "Done."], []]);
  });

  test.each(OPENINGS)("loses what is deleted of the fork, which begins with %s", async (prompt) => {
    const { k, fork } = await forked(prompt);
    const copy = fork[how]().turn("Go on.", "Done.");
    await k.follow();
    await k.commands.deleteSession(fork.id, false);
    await k.deliverAll();
    const { sessions, bodies } = await dump(k.db);
    expect([k.sent(copy), isToldOf(JSON.stringify([sessions, bodies]))]).toEqual([["Go on.", "Done."], false]);
  });

  test("is local if the first session is kept local after the fork was pruned", async () => {
    const { k, first, fork } = await forked(PROMPT);
    const earlier = fork[how]().turn("Go on.");
    await k.follow();
    await removeSession(k.db, fork.id, { by: "retention" }, k.now());
    await k.commands.keepLocal(first.id, true);
    const later = fork[how]().turn("Go on.");
    await k.deliverAll();
    expect([k.sent(earlier), k.sent(later)]).toEqual([[], []]);
  });

  test("is local in a new browser, if another has taken back the first session", async () => {
    const { k, first, fork } = await forked(PROMPT);
    await k.deliverAll();
    await k.withdraw("take back", first.id);
    const other = await following({ beside: k });
    other.wait(5000);
    const copy = fork[how]().turn("Go on.");
    await other.deliverAll();
    expect([other.sent(copy), (await other.session(copy.id)).keepLocal]).toEqual([[], true]);
  });
});

test("privacy passes through a deleted session to forks that hold no copy", async () => {
  const k = await following();
  const forkOf = ({ id }) => k.codex(undefined, { forked_from_id: id }).turn("Go on.");
  const first = k.codex().turn(PROMPT);
  const middle = forkOf(first);
  const earlier = forkOf(middle);
  await k.follow();
  await k.commands.deleteSession(middle.id, false);
  await k.commands.keepLocal(first.id, true);
  const later = forkOf(middle);
  await k.deliverAll();
  expect([k.sent(earlier), k.sent(later)]).toEqual([[], []]);
});

test("a session that carries out the plan of a local one is local", async () => {
  const k = await following();
  const planner = k.claude().turn(PROMPT);
  await k.follow();
  await k.commands.keepLocal(planner.id, true);
  const path = `/home/dev/.claude/${planner.file.path}`;
  const worker = k
    .claude()
    .turn(`Implement the following plan:\n\n# Keys\n\nRead the full transcript at: ${path}`, ANSWER);
  await k.deliverAll();
  expect([k.sent(worker), await k.alerts()]).toEqual([[], []]);
});

test("an import waits if only the session that its origin was forked from is found", async () => {
  const k = await following();
  const fork = k.claude().turn("Name a herb.", "Sage.").fork().turn(PROMPT, ANSWER);
  fork.move();
  const copy = fork.importIntoCodex().turn("Go on.");
  await k.deliverAll();
  expect([k.sent(copy), await k.alerts()]).toMatchObject([[], [{ kind: "in-doubt" }]]);
});

test.each([
  ["kept local", (k, id) => k.commands.keepLocal(id, true)],
  ["deleted", (k, id) => k.commands.deleteSession(id, false)],
])("an import is no copy of a session, %s, that begins with one of its later prompts", async (_, does) => {
  const k = await following();
  const other = k.claude().turn("Commit this.", "Done.");
  await k.follow();
  await does(k, other.id);
  const copy = k.claude().turn("Add a gate.").turn("Commit this.", "Done.").importIntoCodex().turn("Go on.", "Gone.");
  await k.deliverAll();
  expect([k.sent(copy), (await k.states(copy.id)).length]).toEqual([["Go on.", "Gone."], 6]);
});

test.each([
  [
    "a picture",
    [{ type: "image" }, { type: "text", text: PROMPT }],
    `[external unsupported block: image]\n\n${PROMPT}`,
  ],
  ["two texts", [PROMPT, "Be brief."].map((text) => ({ type: "text", text })), `${PROMPT}\n\nBe brief.`],
  ["a plan", ...Array(2).fill("Implement the following plan:\n\n# Keys\n\nRead the transcript at: /tmp/a.jsonl")],
])("an import is traced to a session whose only prompt is %s", async (_, content, imported) => {
  const k = await following();
  const origin = k.claude().turn(content, ANSWER);
  origin.turns = [{ prompt: imported, answer: `[external unsupported block: server_tool_use]\n\n${ANSWER}` }];
  const copy = origin.importIntoCodex().turn("Go on.", "Done.");
  await k.deliverAll();
  expect([k.sent(copy), await k.alerts()]).toEqual([["Go on.", "Done."], []]);
});

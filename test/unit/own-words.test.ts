// Only what the user typed is sent as theirs.
import fc from "fast-check";
import { expect, test } from "vitest";
import { removeSession } from "../../lib/store/edit/remove-session.ts";
import { wrapperOf } from "../../lib/transcript/wrappers.ts";
import { following } from "../fakes/following.ts";

const wrapped = (text) => `<acme-ticket id="7">${text}</acme-ticket>`;

test("a prompt in an unknown wrapper is sent if the agent marks it as typed", async () => {
  const k = await following();
  const session = k.claude().turn(wrapped("Mend the gate."), "Done.", { origin: { kind: "human" } });
  await k.deliverAll();
  expect([k.sent(session), await k.alerts()]).toEqual([[wrapped("Mend the gate."), "Done."], []]);
});

test.each([
  [true, ["Hello.", "Hi.", wrapped("One."), "First.", "Bye.", "Bye."], [wrapped("Two."), "Second."]],
  [false, ["Hello.", "Hi.", "First.", "Bye.", "Bye."], []],
])("otherwise it waits for one answer about that wrapper (typed: %s)", async (isTyped, ofMixed, ofWrapped) => {
  const k = await following();
  const mixed = k.claude().turn("Hello.", "Hi.").turn(wrapped("One."), "First.").turn("Bye.", "Bye.");
  const begun = k.codex().turn(wrapped("Two."), "Second.");
  await k.deliverAll();
  expect([k.sent(mixed), k.sent(begun), await k.alerts()]).toMatchObject([
    ["Hello.", "Hi."],
    [],
    [{ kind: "in-doubt", sentence: expect.stringContaining("<acme-ticket>") }],
  ]);
  await k.commands.decideWrapper("<acme-ticket>", isTyped);
  const later = k.codex().turn(wrapped("Two."), "Second.");
  await k.deliverAll();
  expect([k.sent(mixed), k.sent(begun), k.sent(later), await k.alerts()]).toEqual([ofMixed, ofWrapped, ofWrapped, []]);
});

test("words beside a tag, and pasted markup, are no wrapper", () => {
  const name = fc.stringMatching(/^x-[a-z_]{1,12}$/);
  fc.assert(
    fc.property(name, fc.string(), fc.stringMatching(/^\w[\w ]{0,20}$/), (tag, inside, words) => {
      const element = `<${tag}>${inside}</${tag}>`;
      const texts = [
        element,
        ` ${element}\n${element}`,
        `${words} ${element}`,
        `${element} ${words}`,
        `<div>${inside}</div>`,
      ];
      expect(texts.map((text) => wrapperOf([text], {}))).toEqual([
        `<${tag}>`,
        `<${tag}>`,
        undefined,
        undefined,
        undefined,
      ]);
    }),
  );
});

test.each([
  ["Warmup", {}],
  ["You are a memory relevance compressor utility. Shorten this.", { entrypoint: "sdk-cli" }],
  ["You are a knowledge agent with access to 12 observations.", { entrypoint: "sdk-ts" }],
])("a session that a program began with “%s” is never sent, nor is its fork", async (prompt, flags) => {
  const k = await following();
  const session = k.claude(undefined, flags).turn(prompt).turn("And this?");
  session.fork().turn("And that?");
  await k.follow();
  await k.commands.choose(
    session.id,
    "send",
    (await k.messages(session.id)).map(({ id }) => id),
  );
  await k.deliverAll();
  expect([k.memory.sessions.size, await k.alerts()]).toEqual([0, []]);
});

test("a script that gives the model a role is asked about, and one that asks a question is not", async () => {
  const k = await following();
  const [role, question] = ["You are a commit message writer. Sum up this diff.", "What changed today?"].map((prompt) =>
    k.claude(undefined, { entrypoint: "sdk-cli" }).turn(prompt),
  );
  await k.deliverAll();
  expect([k.sent(role), k.sent(question).length, await k.alerts()]).toMatchObject([[], 2, [{ kind: "in-doubt" }]]);
});

test("a command is sent as it was typed, without its template", async () => {
  const k = await following();
  const typed =
    "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the login bug in auth.ts</command-args>";
  const session = k.claude().ask(typed).turn("Find the bug, and write a test first.", "Fixed.", { isMeta: true });
  await k.deliverAll();
  expect(k.sent(session)).toEqual(["/fix the login bug in auth.ts", "Fixed."]);
});

test("what Claude Code tells its model about a call is no tool output", async () => {
  const k = await following();
  const session = k
    .claude()
    .ask("Survey the hedges.")
    .call("Agent", { prompt: "Look" }, "Async agent launched successfully. Do not duplicate its work.", {
      toolUseResult: { agentId: "a1", isAsync: true },
    })
    .call("Agent", { prompt: "Count" }, "Twelve.\nagentId: a2 (use SendMessage to continue this agent)")
    .call("Bash", { command: "make" }, "Exit code 130\ncompiling\n[Request interrupted by user for tool use]", {
      isError: true,
    })
    .call(
      "Bash",
      { command: "rm x" },
      "The user doesn't want to proceed with this tool use. STOP what you are doing.",
      { isError: true },
    )
    .answer("Stopped.");
  await k.deliverAll();
  expect(k.sent(session)).toEqual([
    "Survey the hedges.",
    "Agent: ",
    "Agent: Twelve.",
    expect.stringMatching(/^Bash: .*compiling$/s),
    "Bash: ",
    "Stopped.",
  ]);
});

test.each([
  [
    "codex",
    "# Context from my IDE setup:\n\n## Active selection of the file:\nconst key = 1;\n\n## My request for Codex:\nExplain it.",
  ],
  ["codex", "<environment_context>\n<cwd>/srv</cwd>\n</environment_context>\nExplain it."],
  ["codex", "Explain it.\n<environment_context>\n<cwd>/srv</cwd>\n</environment_context>"],
  ["claude", "<ide_selection>const key = 1;</ide_selection>Explain it."],
  [
    "claude",
    "<system_instruction>Be brief.</system_instruction>\nExplain it.\n<system_instruction>Rename.</system_instruction>",
  ],
])("what an editor puts around a prompt of %s is left out", async (agent, prompt) => {
  const k = await following();
  const session = k[agent]().turn(prompt);
  await k.deliverAll();
  expect([k.sent(session), (await k.session(session.id)).about.title]).toEqual([
    ["Explain it.", "Noted."],
    "Explain it.",
  ]);
});

test("selected code is not sent if it looks like the start of a private span", async () => {
  const k = await following();
  const selection = "# Context from my IDE setup:\n\nconst salary = 1; Key<Private> key;";
  const session = k.codex().turn(`${selection}\n\n## My request for Codex:\nExplain it.`);
  await k.deliverAll();
  expect(k.sent(session)).toEqual(["Noted."]);
});

test.each([
  [
    "/review",
    "Review the current code changes (staged, unstaged, and untracked files) and provide prioritized findings.",
  ],
  ["/review", "Review the code changes introduced by commit 1a2b3c. Provide prioritized, actionable findings."],
  ["/init", "Generate a file named AGENTS.md that serves as a contributor guide for this repository.\nKeep it short."],
])("Codex's %s is sent without its template", async (command, template) => {
  const k = await following();
  const session = k.codex().turn(template);
  await k.deliverAll();
  expect(k.sent(session)).toEqual([command, "Noted."]);
});

const TYPED = { origin: { kind: "human" } };

test.each([
  ["claude", "Warmup\nAdd a warmup phase to the scheduler.", TYPED],
  ["claude", "You are a knowledge agent for our wiki. Draft the FAQ.", TYPED],
  ["claude", "<bash-script>rm -rf $X/</bash-script>\nWhy is this dangerous?", TYPED],
  ["claude", "Bob sent a message on Slack: <https://chat.test/1> Please look.", {}],
  ["claude", "Your task is to create a detailed summary of the incidents.", { entrypoint: "sdk-cli" }],
  ["codex", "# AGENTS.md instructions are ignored in subfolders. Why?", {}],
  ["codex", "Review the code changes introduced by commit 1a2b3c.", {}],
])("a prompt of %s that only begins as a program's does is sent: %s", async (agent, prompt, flags) => {
  const k = await following();
  const session = k[agent]().turn(prompt, "Noted.", flags);
  await k.deliverAll();
  expect(k.sent(session)).toEqual([prompt, "Noted."]);
});

test.each([
  ["known", "You are a knowledge agent with access to 12 observations."],
  ["named by the user", wrapped("One.")],
])("a program's session, %s, and its copies stay local after it was pruned", async (_, prompt) => {
  const k = await following();
  const session = k.claude().turn(prompt);
  const copy = () => ["fork", "sendToBackground", "importIntoCodex"].map((how) => session[how]().turn("Step two."));
  copy();
  await k.deliverAll();
  await k.commands.decideWrapper("<acme-ticket>", false);
  await removeSession(k.db, session.id, { by: "retention" }, k.now());
  k.wait(5000);
  copy();
  session.turn("Step three.");
  await k.deliverAll();
  expect([k.memory.sessions.size, await k.alerts()]).toEqual([0, []]);
});

test("the copy of a session in an unknown wrapper is sent once the user says that they typed it", async () => {
  const k = await following();
  const fork = k.claude().turn(wrapped("One.")).fork().turn("Two.");
  await k.deliverAll();
  await k.commands.decideWrapper("<acme-ticket>", true);
  await k.deliverAll();
  expect([k.sent(fork), await k.alerts()]).toEqual([["Two.", "Noted."], []]);
});

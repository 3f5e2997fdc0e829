import fc from "fast-check";
import { expect, test } from "vitest";
import { readSessionFile } from "../../lib/sources/import/read-file.ts";
import { delivering } from "../fakes/delivering.ts";
import { dump, importText, sample } from "../fakes/files.ts";
import { importBytes } from "../fakes/jsonl-files.ts";
import { usageOf } from "../fakes/reading.ts";
import { stepped } from "../fakes/stepped.ts";
import { answer, conversation, delta, messageEvents, prompt, streaming } from "../fakes/transcripts.ts";

const clean = JSON.parse(sample("clean"));
const { id } = clean.info;

function reordered(value, backwards) {
  if (Array.isArray(value)) return value.map((item) => reordered(item, backwards));
  if (typeof value !== "object" || value === null) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries((backwards ? keys.reverse() : keys).map((key) => [key, reordered(value[key], backwards)]));
}

test("an export reads the same however it was saved again", async () => {
  const saved = fc.record({
    indent: fc.constantFrom("", "  ", "\t"),
    lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
    backwards: fc.boolean(),
    escaped: fc.boolean(),
    above: fc.constantFrom(
      "",
      "\n\n",
      "Exporting session: ses_1\n",
      "Exporting session: ses_1",
      "\x1b[0m[INFO] {ok}\n",
      '{"level":"info"}\n',
    ),
    below: fc.constantFrom("", "\n", "\nPS C:\\dev> ", "\x1a"),
  });
  await fc.assert(
    fc.asyncProperty(saved, async ({ indent, lineEnd, backwards, escaped, above, below }) => {
      const json = JSON.stringify(reordered(clean, backwards), null, indent);
      const ascii = json.replace(
        /[\u0080-\uffff]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
      const text = (above + (escaped ? ascii : json) + below).replaceAll("\n", lineEnd);
      const [{ session, messages, rebuilt }, ...others] = await readSessionFile(text);
      const raw = messages.map(({ info, parts }) => ({ info, parts: parts.map((part) => part.data) }));
      expect([{ info: session.info, messages: raw }, rebuilt, others]).toEqual([clean, false, []]);
    }),
  );
  expect(await readSessionFile(sample("preamble"))).toEqual(await readSessionFile(sample("clean")));
});

test("bare messages rebuild their session, which its real description then replaces, and not the reverse", async () => {
  const k = await stepped();
  await importText(k, sample("bare-messages"));
  expect(await k.copy(id)).toEqual(clean.messages);
  expect(await k.session(id)).toMatchObject({
    directory: clean.info.directory,
    info: { title: "List my beds. Грядки, 花壇, café 🌱" },
  });
  for (const name of ["clean", "bare-messages"]) {
    await importText(k, sample(name));
    expect((await k.session(id)).info).toEqual(clean.info);
  }
});

test("a file that is cut short anywhere is refused, with the cause and the remedy", async () => {
  const text = sample("clean").trimEnd();
  await expect(readSessionFile(sample("truncated"))).rejects.toThrow(/cut short.*pipe.*> session\.json/);
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 10, max: text.length - 1 }),
      async (end) => void (await expect(readSessionFile(text.slice(0, end))).rejects.toThrow("cut short")),
    ),
  );
});

const changed = (change) => {
  const copy = structuredClone(clean);
  change(copy);
  return JSON.stringify(copy);
};

test.each([
  ["nothing", " \n", "is empty"],
  ["other JSON", '{"name":"app"}', "not an OpenCode export"],
  ["prose", "# Garden notes", "not an OpenCode export"],
  ["an archive", "PK\x03\x04\0\0", "Unpack it"],
  ["a stray comma", sample("clean").replace('"slug"', ',"slug"'), "JSON is damaged"],
  ["a session with no id", changed((file) => delete file.info.id), "The session has no “id”"],
  ["a last message with no time", changed((file) => delete file.messages[2].info.time), "Message 3 has no “info.time”"],
  [
    "a time in words",
    changed((file) => (file.messages[1].info.time.created = "today")),
    "Message 2 has an invalid “info.time.created”",
  ],
  [
    "another session's message",
    changed((file) => (file.messages[1].info.sessionID = "ses_other")),
    "belongs to another session",
  ],
  ["a good export and then a bad one", sample("old-shape") + sample("truncated"), "cut short"],
])("a file that holds %s names its cause and writes nothing", async (_, text, cause) => {
  const k = await stepped();
  await importText(k, sample("clean"));
  const before = await dump(k.db);
  await expect(importBytes(k, Buffer.from(text))).rejects.toThrow(cause);
  expect(await dump(k.db)).toEqual(before);
});

test("a file whose messages have the ids of another session's is a session of its own", async () => {
  const k = await stepped();
  await importText(k, sample("clean"));
  expect(await importText(k, sample("clean").replaceAll(id, "ses_copy"))).toMatchObject([{ added: 3 }]);
  expect(await k.copy(id)).toEqual(clean.messages);
  expect((await k.copy("ses_copy")).map(({ info }) => [info.sessionID, info.id])).toEqual(
    clean.messages.map(({ info }) => ["ses_copy", info.id]),
  );
});

test("only ids, roles and times are required, and several exports can share a file", async () => {
  const k = await stepped();
  const least = {
    info: { id: "ses_least" },
    messages: [{ info: { id: "msg_1", role: "user", time: { created: 5 } }, parts: [{ type: "text", text: "Hi" }] }],
  };
  const results = await importText(k, `${JSON.stringify(least)}\n${sample("preamble")}`);
  expect(results.map(({ title, added }) => [title, added])).toEqual([
    ["Hi", 1],
    ["Garden notes", 3],
  ]);
});

test("the usage of an old export is unknown, not zero", async () => {
  const k = await stepped();
  await importText(k, sample("old-shape"));
  expect(await usageOf(k)).toMatchObject({ answers: 2, unknown: 2 });
});

test("an unfinished export is imported whole and settled, and its failed command counts", async () => {
  const k = await stepped();
  const [{ sessionId }] = await importText(k, sample("unfinished"));
  expect(await k.copy(sessionId)).toEqual(JSON.parse(sample("unfinished")).messages);
  expect((await k.messages(sessionId)).flatMap((message) => message.failure ?? [])).toEqual(["bash: exit 1"]);
  expect((await k.messages(sessionId)).some((message) => message.unfinished)).toBe(false);
});

test("ids that wrap are in the order of time", async () => {
  const k = await stepped();
  const [{ sessionId }] = await importText(k, sample("id-wrap"));
  const messages = await k.messages(sessionId);
  expect(messages.map((message) => message.created)).toEqual(
    messages.map((message) => message.created).sort((a, b) => a - b),
  );
  expect(messages.map((message) => message.id)).not.toEqual(messages.map((message) => message.id).sort());
});

test.each(["clean", "bare-messages", "old-shape", "unfinished", "id-wrap", "markup"])(
  "%s changes nothing the second time",
  async (name) => {
    const k = await stepped();
    const [{ added }] = await importText(k, sample(name));
    const before = await dump(k.db);
    expect(await importText(k, sample(name))).toMatchObject([{ added: 0, updated: 0, unchanged: added }]);
    expect(await dump(k.db)).toEqual(before);
  },
);

test("an import stays local through a flush, until the user sends it", async () => {
  const k = await stepped();
  const session = conversation(k.now(), 60);
  k.wait(1000);
  await importText(k, JSON.stringify(session));
  await k.flush(undefined, 600_000);
  expect([new Set(await k.states(session.info.id)), k.memory.archivedIds(`oc-${session.info.id}`)]).toEqual([
    new Set(["local"]),
    [],
  ]);
  await k.commands.choose(session.info.id, "send");
  await k.run();
  expect(k.memory.archivedIds(`oc-${session.info.id}`)).toEqual(session.messages.map(({ info }) => info.id));
});

test("a file merges under what is recorded: it adds, and takes neither text nor proof away", async () => {
  const k = await delivering();
  await k.flush();
  const user = prompt(k.id, k.now(), "Go on");
  const stream = streaming(user, k.now());
  await k.record(...messageEvents(user), ...stream.start, delta(stream.part, "Streamed"));
  const file = structuredClone({
    info: k.recorded.info,
    messages: [
      ...k.recorded.messages.slice(1),
      user,
      { info: stream.start[1].properties.info, parts: [stream.part] },
      answer(user, k.now(), "Only in the file"),
    ],
  });
  file.messages[0].parts[0].text = "<masked>";
  await importText(k, JSON.stringify(file));
  expect((await k.full(k.id)).map(({ message, parts }) => `${message.state} ${parts[0].data.text}`)).toEqual([
    "committed Prompt 0",
    "committed Answer 0",
    "committed Prompt 1",
    "committed Answer 1",
    "pending Go on",
    "pending Streamed",
    "local Only in the file",
  ]);
});

test("the Markdown of /export is named, with the command that writes the JSON, though it holds JSON of its own", async () => {
  const markdown =
    '# Fix it\r\n\r\n**Session ID:** ses_abc\r\n**Created:** today\r\n\r\n```json\r\n{ "command": "ls {"\r\n```';
  for (const text of [markdown, `Exporting…\n${markdown}`])
    await expect(importText(await stepped(), text)).rejects.toThrow(
      /Markdown that OpenCode's \/export.*opencode export ses_abc > session.json/,
    );
});

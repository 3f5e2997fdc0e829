// A made-up agent that differs from OpenCode wherever it can. It has no server, and writes one line for each message.
// Its clock runs backwards, so only the order of the lines orders the messages. Its parts have no ids.

import * as v from "valibot";
import { afterAll } from "vitest";
import { AGENTS } from "../../lib/sources/agents.ts";
import { SOURCES } from "../../lib/sources/registry.ts";
import { PROGRESS } from "../../lib/transcript/interpreter.ts";

const FORMAT = "notebook";
const BEGAN = Date.UTC(2026, 0, 1);

const maybe = v.optional;
const schemas = {
  session: v.object({ notebook: v.string(), name: v.string(), began: v.number() }),
  message: v.object({ key: v.string(), by: v.picklist(["human", "bot"]), at: v.number(), re: maybe(v.string()) }),
  part: v.object({
    wrote: maybe(v.string()),
    mused: maybe(v.string()),
    ran: maybe(v.string()),
    printed: maybe(v.string()),
    code: maybe(v.number()),
    open: maybe(v.boolean()),
  }),
};

function commandOf(callId, { ran, printed = "", code }) {
  const ending = code
    ? { outcome: "failed", failure: `exit ${code}`, exitCode: code }
    : { outcome: "ok", failure: undefined };
  const nothingElse = { files: [], pruned: false, edits: [], attachments: [], todos: [], questions: [] };
  return {
    name: "sh",
    callId,
    kind: "shell",
    title: ran,
    input: ran,
    output: printed,
    status: "completed",
    ...ending,
    ...nothingElse,
  };
}

function blockOf({ id, data }) {
  if (data.ran !== undefined) return { id, type: "tool", call: commandOf(id, data) };
  return data.mused === undefined
    ? { id, type: "text", text: data.wrote ?? "" }
    : { id, type: "reasoning", text: data.mused };
}

const usage = { model: "scripted", tokens: { input: 9, output: 1, reasoning: 0, cacheRead: 0, cacheWrite: 0 } };

const interpreter = {
  schemas,
  session: ({ name, began }) => ({
    title: name,
    directory: "/home/dev/app",
    created: began,
    updated: began,
    archived: false,
  }),
  message: ({ by, at, re }) => ({
    created: at,
    whole: true,
    ...(by === "bot" ? { role: "assistant", replyTo: re, ...usage } : { role: "user" }),
  }),
  blocks: (_, parts) => parts.map(blockOf),
  details: ({ by }) => (by === "bot" ? { requests: [{ tokens: usage.tokens }] } : {}),
  forModel: (_, blocks) => [...blocks],
  progress: ({ open }) => (open ? PROGRESS.begun : PROGRESS.finished),
  streamedText: ({ wrote }) => wrote,
  withStreamedText: (data, wrote) => ({ ...data, wrote }),
  blankPart: () => ({ wrote: "", open: true }),
  mask: {
    session: (info, hide) => ({ ...info, name: hide(info.name) }),
    message: (info) => info,
    part: (data, hide) => hide(data),
  },
};

function read({ text }) {
  if (!text.startsWith('{"notebook"')) return [];
  const [info, ...lines] = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const messages = lines.map(({ cells, ...entry }, order) => ({
    id: entry.key,
    order,
    format: FORMAT,
    info: entry,
    about: interpreter.message(entry),
    parts: cells.map((data, i) => ({ id: `${entry.key}.${i}`, data })),
  }));
  return [
    {
      session: { id: info.notebook, format: FORMAT, info, about: interpreter.session(info) },
      rebuilt: false,
      messages,
    },
  ];
}

const line = (value) => `${JSON.stringify(value)}\n`;
const writer = () => ({
  open: ({ info }) => line(info),
  message: ({ info, parts }) => line({ ...info, cells: parts.map(({ data }) => data) }),
  close: "",
});

const notebook = {
  format: FORMAT,
  agent: "Notebook",
  shortName: "nb",
  interpreter,
  resume: (id) => ["notebook", id],
  files: {
    contents: "line that names a notebook",
    command: "notebook save",
    load: async () => ({ read, writer }),
  },
};

export const notebookFile = (id, name, entries) =>
  [{ notebook: id, name, began: BEGAN }, ...entries.map((entry, i) => ({ at: BEGAN + 60_000 - i, ...entry }))]
    .map(line)
    .join("");

/** For the tests of the calling file only: a worker keeps its modules from one file to the next. */
export function registerNotebook() {
  for (const list of [AGENTS, SOURCES]) {
    list.push(notebook);
    afterAll(() => void list.splice(list.indexOf(notebook), 1));
  }
}

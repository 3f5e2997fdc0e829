// Helpers for the recorded transcripts of Claude Code and Codex, and for making up more lines.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fromInput } from "../../components/data/picked-files.ts";
import { importFile } from "../../lib/data/import-file.ts";
import { messageIdsOf } from "../../lib/store/core/message-ranges.ts";
import { fullMessages } from "../../lib/store/core/messages.ts";

export const JSONL_FIXTURES = "test/fixtures/jsonl";

/** The paths of the files under a folder of the recordings, such as `codex/tool`. */
export const fixturePaths = (folder) =>
  readdirSync(join(JSONL_FIXTURES, folder), { recursive: true })
    .filter((path) => /\.jsonl?$/.test(path))
    .sort()
    .map((path) => join(JSONL_FIXTURES, folder, path));

export const fixtureText = (folder, i = 0) => readFileSync(fixturePaths(folder)[i], "utf8");

export const importBytes = (k, bytes, name = "file.jsonl", asItIs = false) =>
  importFile(k.db, new File([bytes], name), { asItIs }, () => {});

/** Imports files as the page does when they are picked together. */
export async function importPaths(k, paths, choices = {}) {
  const { files } = await fromInput(paths.map((path) => new File([readFileSync(path)], basename(path))));
  const outcomes = [];
  for (const file of files) outcomes.push(await importFile(k.db, file, choices, () => {}));
  return outcomes;
}

function gistOf(block) {
  if (block.type === "tool") return `${block.call.kind} ${block.call.outcome}: ${block.call.title}`;
  if (block.type === "text") return block.added ? `added: ${block.text.split("\n")[0]}` : block.text;
  return [block.type, block.of, block.text?.split("\n")[0]].filter(Boolean).join(" ");
}

export const fullsOf = async ({ db }, id) => fullMessages(db, id, await messageIdsOf(db, id));

/** Summarizes a session in one line for each message. */
export const outlineOf = async (k, id) =>
  (await fullsOf(k, id)).map(({ message: { about }, blocks }) => {
    const error = about.error && (about.error.aborted ? "stopped" : `error: ${about.error.message}`);
    return `${about.summary ? "summary" : about.role} | ${[...blocks.map(gistOf), ...(error ? [error] : [])].join(" | ")}`;
  });

/** All that a reader sees of every session. */
export const everythingIn = async (k) =>
  Promise.all(
    (await k.db.sessions.toArray()).map(async ({ id, about }) => ({
      id,
      about,
      messages: (await fullsOf(k, id)).map(({ message: { id, order, about, digests }, blocks }) => ({
        id,
        order,
        about,
        digests,
        blocks,
      })),
    })),
  );

export const asLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** A made-up Claude Code session. Its methods return the next lines of its transcript. */
export function claudeSession({ cwd = "/home/dev/garden", now = Date.now } = {}) {
  const id = randomUUID();
  let parentUuid = null;
  const line = (type, message, more) => {
    const uuid = randomUUID();
    const timestamp = new Date(now()).toISOString();
    const made = {
      parentUuid,
      isSidechain: false,
      type,
      message,
      uuid,
      timestamp,
      cwd,
      sessionId: id,
      version: "2.1.358",
      ...more,
    };
    parentUuid = uuid;
    return made;
  };
  const usage = { input_tokens: 20, output_tokens: 20 };
  const user = (content, more) => line("user", { role: "user", content }, more);
  const answer = (content, more) =>
    line(
      "assistant",
      {
        id: `msg_${randomUUID()}`,
        role: "assistant",
        model: "claude-opus-5-6",
        content,
        stop_reason: "end_turn",
        usage,
      },
      more,
    );
  const turn = (prompt, text = "Noted.") => asLines([user(prompt), answer([{ type: "text", text }])]);
  return {
    id,
    user,
    answer,
    turn,
    /** Writes its file in a home folder, and returns the path. */
    write(home, text, folder = "-home-dev-garden") {
      const path = join(home, ".claude/projects", folder, `${id}.jsonl`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      return path;
    },
  };
}

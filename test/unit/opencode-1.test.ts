// Tests the OpenCode 1 interpreter on recordings, for cases that the shared contract suite does not cover.
import { describe, expect, test } from "vitest";
import { interpreter } from "../../lib/sources/opencode/v1/interpreter.ts";
import { toMessage, toPart } from "../../lib/sources/opencode/v1/records.ts";
import { callsIn } from "../../lib/transcript/blocks.ts";
import { recording } from "../fakes/recordings.ts";
import { textPart, toolPart } from "../fakes/transcripts.ts";

const blocksFrom = (...parts) =>
  interpreter.blocks(
    null,
    parts.map((part, i) => toPart({ id: `prt_${i}`, ...part })),
  );

describe.each(["1.19.5", "1.15.3"])("from %s", (version) => {
  function blocksIn(name) {
    const { sessions, id } = recording(name, version);
    return sessions[id].messages.map(toMessage).flatMap(({ info, parts }) => interpreter.blocks(info, parts));
  }

  test("a command that the user stopped is stopped, and has not failed", () => {
    expect(callsIn(blocksIn("abort-tool"))).toMatchObject([{ kind: "shell", outcome: "stopped", failure: undefined }]);
  });

  test("an edit names its file and has its patch", () => {
    const edit = callsIn(blocksIn("file-edit")).findLast(({ kind }) => kind === "edit");
    expect(edit).toMatchObject({
      outcome: "ok",
      files: ["/home/dev/garden/beds.txt"],
      edits: [{ patch: expect.stringContaining("@@") }],
    });
  });

  test("a subagent's call leads to its session", () => {
    const [, child] = Object.keys(recording("subagent", version).sessions);
    expect(callsIn(blocksIn("subagent"))).toMatchObject([{ kind: "subagent", subagent: child }]);
  });

  test("a compaction says what caused it", () => {
    const causeIn = (name) => blocksIn(name).find(({ type }) => type === "compaction").cause;
    expect(["summarize", "auto-compaction", "context-overflow"].map(causeIn)).toEqual([
      "request",
      "automatic",
      "overflow",
    ]);
  });
});

test("only a part that was added, and holds nothing but recalled memories, is recalled context", () => {
  const recalled = "<openviking-context>Likes beans</openviking-context>";
  const parts = [
    textPart(recalled, { synthetic: true }),
    textPart(`${recalled} Go on`, { synthetic: true }),
    textPart(recalled),
  ];
  expect(blocksFrom(...parts).map(({ type }) => type)).toEqual(["recalled", "text", "text"]);
});

test("a call that an abort cut off is stopped, and one that has not ended is waiting", () => {
  const cutOff = toolPart("read", {}, undefined, {
    status: "error",
    error: "Tool execution aborted",
    metadata: { interrupted: true },
  });
  const calls = callsIn(blocksFrom(cutOff, toolPart("mcp_query", {}, undefined, { status: "running" })));
  expect(calls.map(({ kind, outcome }) => [kind, outcome])).toEqual([
    ["read", "stopped"],
    ["other", "waiting"],
  ]);
});

// A file's history, the change that wrote a line, and the commits that a transcript shows.

import { createPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffOfEdit } from "../../lib/format/call-sections.ts";
import { blame } from "../../lib/search/file-history/blame.ts";
import { readChangeContext } from "../../lib/search/file-history/change-context.ts";
import { readFileHistory } from "../../lib/search/file-history/read-history.ts";
import { commitsMadeIn } from "../../lib/search/find.ts";
import { readToolCall } from "../../lib/sources/codex/tool-call.ts";
import { changeConfig } from "../../lib/store/core/meta.ts";
import { commitsIn } from "../../lib/transcript/commits.ts";
import { filesNamedBy } from "../../lib/transcript/shell-commands.ts";
import { holding, run, story } from "../fakes/stories.ts";

let clock = 1e12;
const work = (title, agent, steps, more) =>
  story(title, agent, [{ prompt: `Do ${title}`, steps }], { began: (clock += 1e7), ...more });
const edit = (file, before, after) => ({ kind: "edit", file, before, after });
const commit = (hash, command = "git commit -am Work") => run(command, `[main ${hash}] Work\n 1 file changed`);
const shell = (title, output = "", more = {}) => ({
  kind: "shell",
  title,
  output,
  outcome: "ok",
  input: {},
  edits: [],
  ...more,
});

async function historyOf(k, path) {
  const history = await readFileHistory(k.db, path);
  return Promise.all(
    history.changes.map(async (change) => {
      const { prompt, commit } = await readChangeContext(k.db, history, change);
      return [prompt, change.isCertain ? "edit" : "command", change.worktree, commit?.hash].filter(Boolean).join(" | ");
    }),
  );
}

test("a file's history has every agent's changes, in every worktree, and no copies", async () => {
  const first = work("one", "claude-code", [edit("src/a.ts", "x", "y"), commit("1111111")]);
  const k = await holding(
    first,
    work("fork", "claude-code", [run("cat src/a.ts"), edit("lib/a.ts", "x", "y")], { forkOf: first }),
    work("two", "codex", [edit("src/a.ts", "y", "z"), commit("2222222")], { folder: "/tmp/Shop-Two" }),
    work("three", "opencode", [run("cd src && sed -i 's/z/w/' a.ts")]),
    work("four", "claude-code", [edit("src/a.ts", "w", "v")], { folder: "/home/dev/shop/.claude/worktrees/four" }),
    work("five", "claude-code", [run("npx prettier --write src/*.ts"), run("rm src/deep/*.ts")]),
  );
  const project = { id: "shop", root: "/home/dev/shop", folders: ["/home/dev/shop", "/tmp/Shop-Two"] };
  await changeConfig(k.db, (config) => ({ ...config, projects: [project] }));
  for (const path of ["src/a.ts", "./src/a.ts:12", '"SRC\\a.ts"', "/tmp/Shop-Two/src/a.ts", "~/shop/src/a.ts "])
    expect([path, await historyOf(k, path)]).toEqual([
      path,
      [
        "Do one | edit | 1111111",
        "Do two | edit | /tmp/Shop-Two | 2222222",
        "Do three | command",
        "Do four | edit | /home/dev/shop/.claude/worktrees/four",
        "Do five | command",
      ],
    ]);
  expect(await readFileHistory(k.db, "a.ts")).toMatchObject({
    files: [
      { path: "/home/dev/shop/src/a.ts", changes: 3 },
      { path: "/home/dev/shop/lib/a.ts", changes: 1 },
    ],
    changes: [],
  });
  expect((await readFileHistory(k.db, "b.ts")).files).toEqual([]);
});

test("a change gets the first commit that can hold it, and a session lists its commits", async () => {
  const own = work("own", "claude-code", [
    commit("0000000"),
    edit("a.ts", "x", "y"),
    commit("1111111", "git add b.ts && git commit -m Work"),
    commit("2222222", "git -C ../other commit -am Work"),
    commit("3333333", "git add . && git commit -m Work"),
  ]);
  const k = await holding(
    own,
    work("left", "codex", [edit("a.ts", "y", "z"), edit("c.ts", "y", "z")]),
    work("later", "opencode", [commit("4444444"), commit("5555555", "git add a.ts; git commit -m Work")]),
  );
  expect([await historyOf(k, "a.ts"), await historyOf(k, "c.ts")]).toEqual([
    ["Do own | edit | 3333333", "Do left | edit | 5555555"],
    ["Do left | edit"],
  ]);
  expect((await commitsMadeIn(k.db, [own.id])).map(({ hash }) => hash[0]).join("")).toBe("0123");
});

test.each([
  ["git commit -m x", "[main (root-commit) 1a2b3c4] First", ["1a2b3c4 First main"]],
  ["git commit -m x", "[main (Root-Commit) 1a2b3c4] Erster\r\n", ["1a2b3c4 Erster main"]],
  ["git cherry-pick a b", "[detached HEAD 1a2b3c4] A\n[detached HEAD 2a2b3c4] B", ["1a2b3c4 A", "2a2b3c4 B"]],
  [
    'git -C "my app" commit -m x && git push',
    "lint ok\n[fix/a 1a2b3c4] x [skip ci]\nrejected",
    ["1a2b3c4 x [skip ci] fix/a"],
  ],
  ['git commit -qm "Don\'t" && git log --oneline -2', "1a2b3c4 (HEAD -> main) Don't\n2a2b3c4 Old", ["1a2b3c4 Don't"]],
  ["git log --oneline -1; git commit -qm New; git log --oneline -1", "2a2b3c4 Old\n1a2b3c4 New", ["1a2b3c4 New"]],
  ["git commit -qm New; git log --oneline -1", "2a2b3c4 Old", []],
  ["git commit -m Same; git log --oneline -1", "nothing to commit, working tree clean\n2a2b3c4 Same", []],
  [
    "git commit -qm \"$(cat <<'EOF'\nFix it\n\nBody\nEOF\n)\" && git log --oneline",
    "1a2b3c4 Fix it\n2a2b3c4 Fix it",
    ["1a2b3c4 Fix it"],
  ],
  ["cat notes.txt", "[main 1a2b3c4] Quoted", []],
  ["git commit-graph write", "[main 1a2b3c4] No", []],
])("the commits of %s", (command, output, expected) => {
  const commits = commitsIn([{ type: "tool", call: shell(command, output) }]);
  expect(commits.map(({ hash, subject, branch = "" }) => `${hash} ${subject} ${branch}`.trim())).toEqual(expected);
});

test.each([
  ["sed -i.bak 's|a|b|;s/c/d/' src/a.ts Makefile", ["src/a.ts", "Makefile"]],
  ["sed -n 1,5p a.ts; grep -E 'x|y' a.ts 2>&1 | head >/dev/null; git add a.ts && git diff a.ts", []],
  ["cat > 'my notes.md' <<'EOF'\nrm b.ts, it's \"c.ts\"\nEOF\nmv d.ts e.ts", ["my notes.md", "d.ts", "e.ts"]],
  ["python3 - <<EOF\np = 'lib/a.py'\nos.path.join(p)\nEOF", ["lib/a.py"]],
  ["cd web && FORCE=1 npx eslint --fix \\\n  ./a.js; echo x >> ../log.txt", ["web/a.js", "log.txt"]],
  ["npx vitest run a.test.ts | tail -5; uv run pytest b.py; tsc c.ts", []],
  ["npx eslint --fix a.ts && cp -r test b.ts", ["a.ts", "b.ts"]],
  ["git -C sub checkout -- a.ts", ["sub/a.ts"]],
  ["node -e \"fs.writeFileSync('out.json', x)\"", ["out.json"]],
])("the files that %s may change", (command, expected) => {
  expect(filesNamedBy(shell(command), "/app")).toEqual(expected.map((path) => `/app/${path}`));
});

test("a change that was thrown away has no commit, and a drive's letter may have either case", async () => {
  const steps = [edit("a.ts", "x", "y"), commit("1111111"), edit("a.ts", "y", "z"), run("git restore a.ts")];
  const k = await holding(
    work("one", "claude-code", [...steps, commit("2222222")], { folder: "C:/shop" }),
    work("two", "codex", [edit("a.ts", "y", "w"), run("git restore --staged a.ts"), commit("3333333")], {
      folder: "c:/shop",
    }),
  );
  expect(await historyOf(k, "a.ts")).toEqual([
    "Do one | edit | 1111111",
    "Do one | edit",
    "Do one | command",
    "Do two | edit | 3333333",
    "Do two | command | 3333333",
  ]);
});

const PATCH = "*** Begin Patch\n*** Update File: old.ts\n*** Move to: a.ts\n@@\n-x();\n+y();\n*** End Patch";

test.each([
  [{ command: ["apply_patch", PATCH] }, ["a.ts"]],
  [{ command: ["bash", "-lc", `cd src && apply_patch <<'EOF'\n${PATCH}\nEOF\n`] }, ["src/a.ts"]],
  [{ cmd: `applypatch "${PATCH}"`, workdir: "/app" }, ["/app/a.ts"]],
  [{ cmd: `cat > notes.md <<EOF\n${PATCH}\nEOF` }, []],
])("a patch that Codex applies through its shell is an edit: %j", (input, files) => {
  const payload = { type: "function_call", name: "shell", arguments: JSON.stringify(input) };
  expect(readToolCall({ call: { payload } }, false).edits).toEqual(
    files.map((file) => ({ file, patch: "@@\n-x();\n+y();\n" })),
  );
});

test("an edit with Windows line endings has one sign on each line", () => {
  expect(diffOfEdit({ before: "a\r\n", after: "b\r\nc\r\n" })).toBe("-a\n+b\n+c\n");
});

test("an edit of a piece of a line counts for the whole line", () => {
  const edits = [
    { after: "const retries = 3;\nrun();\n" },
    { before: "retries = 3", after: "retries = 4" },
    { before: "4;\nrun", after: "5;\nstart" },
    { before: "timeout = 1", after: "timeout = 2" },
  ];
  const changes = edits.map((one, id) => ({ id, edits: [one], commands: [] }));
  const lines = ["const retries = 5;", "start();", "const retries = 4;", "let timeout = 2;"];
  expect(lines.map((line) => blame(changes, line))).toMatchObject([
    { kind: "written", by: { id: 2 } },
    { kind: "written", by: { id: 2 } },
    { kind: "removed", by: { id: 1 }, removedBy: { id: 2 } },
    { kind: "possible", by: [{ id: 3 }] },
  ]);
});

test("blame says what it does not know", () => {
  const changes = [
    { edits: [{ before: "old();\nkept();", after: "kept();\n  first(a,  b);\ntwice();\ngone();" }] },
    { edits: [{ patch: "@@ -1 +1 @@\n-gone();\n+twice();\n" }] },
    { edits: [{ before: "", after: "undone();" }], mark: "reverted" },
    { edits: [], commands: ["sed -i 's/x/bySed();/' a.ts"] },
  ].map((change, id) => ({ commands: [], ...change, id }));
  const cases = {
    "\tfirst(a, b);\r\n": { kind: "written", by: { id: 0 } },
    "irst(a": { kind: "written", by: { id: 0 } },
    "twice();": { kind: "possible", by: [{ id: 1 }, { id: 0 }] },
    "gone();": { kind: "removed", by: { id: 0 }, removedBy: { id: 1 } },
    "undone();": { kind: "written", by: { id: 2 } },
    "bySed();": { kind: "possible", by: [{ id: 3 }] },
    "kept();": { kind: "unknown", because: "older" },
    "never();": { kind: "unknown", because: "not found" },
    " });": { kind: "unknown", because: "no words" },
  };
  for (const [line, expected] of Object.entries(cases))
    expect([line, blame(changes, line)]).toMatchObject([line, expected]);
  expect(blame([{ edits: [{ after: "maybe();", overwrites: true }], commands: [] }], "maybe();").kind).toBe("possible");
});

test("whatever the edits and however they are reported, a line that is written once gets its own change", () => {
  const step = fc.record({ at: fc.nat(9), removed: fc.nat(2), added: fc.nat(3), form: fc.nat(3) });
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    const textOf = (some) => some.map((line) => `${line}\n`).join("");
    let lines = ["by 0 a;"];
    const changes = [{ id: 0, edits: [{ after: textOf(lines) }], commands: [] }];
    for (const { at, removed, added, form } of steps) {
      const id = changes.length;
      const before = textOf(lines);
      lines = lines.toSpliced(at, removed, ...[..."abc"].slice(0, added).map((letter) => `by ${id} ${letter};`));
      const after = textOf(lines);
      const forms = [
        [{ patch: createPatch("a", before, after) }],
        [{ before, after }],
        [{ after }],
        [{ before }, { after }],
      ];
      changes.push({ id, edits: forms[form], commands: [] });
    }
    expect(lines.map((line) => blame(changes, line).by.id)).toEqual(lines.map((line) => Number(line.split(" ")[1])));
  });
  fc.assert(property, { numRuns: 300 });
});

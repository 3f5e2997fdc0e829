// The live part of the demo: a small project, and sessions that the real OpenCode runs on it.
import { join } from "node:path";
import type { Agent, AgentSession } from "../rig/agent.ts";
import type { Model, Step } from "../rig/model.ts";
import { makeProject } from "../rig/opencode-home.ts";
import { scratch } from "../rig/process.ts";

const FILES = {
  "package.json": '{ "name": "shop-api", "type": "module" }\n',
  "src/retry.js": `export const delayFor = (attempt) => 0;

export async function withRetry(call, attempts = 4) {
  for (let attempt = 0; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (attempt + 1 === attempts) throw error;
      await new Promise((resolve) => setTimeout(resolve, delayFor(attempt)));
    }
  }
}
`,
  "src/orders.js": 'export const orders = [{ id: 1, customer: "Corner Shop, Ltd", total: 42.5 }];\n',
  "test/retry.js": `import { delayFor } from "../src/retry.js";

const delays = [0, 1, 2].map(delayFor).join();
const ok = delays === "200,400,800";
console.log(ok ? "\\x1b[32m✓ backs off between attempts\\x1b[0m" : \`\\x1b[31m✗ backs off between attempts\\x1b[0m\\n  expected 200,400,800, got \${delays}\`);
process.exit(ok ? 0 : 1);
`,
};

const FIXED = `Login retried with **no delay**, so four attempts hit the server within a millisecond. It now backs off:

| Attempt | Wait before |
| --- | --- |
| 2 | 200 ms |
| 3 | 400 ms |
| 4 | 800 ms |

\`\`\`js
export const delayFor = (attempt) => 200 * 2 ** attempt;
\`\`\`

The test in \`test/retry.js\` passes.`;

const CSV = `const cell = (value) => \`"\${String(value).replaceAll('"', '""')}"\`;

export const toCsv = (rows) => rows.map((row) => Object.values(row).map(cell).join(",")).join("\\r\\n");
`;

export const demoProject = (): string => makeProject(join(scratch("demo"), "shop-api"), FILES);

/** Plays the sessions, calling `onStart` before each one's first prompt. */
export async function playDemo(
  engine: Agent,
  model: Model,
  onStart: (session: AgentSession) => Promise<unknown>,
  paceMs: number,
): Promise<AgentSession[]> {
  const file = (name: string): string => join(engine.project, name);
  const { tools } = engine;
  const call = (tool: ReturnType<typeof tools.read>, more: Step = {}): Step => ({ ...more, paceMs, tools: [tool] });
  const runTests = call(tools.shell("node test/retry.js"));
  const sessions: AgentSession[] = [];
  async function begin(title: string): Promise<AgentSession> {
    const session = await engine.session(title);
    sessions.push(session);
    await onStart(session);
    return session;
  }

  const csv = await begin("Add CSV export");
  model.script("List the fields of an order", call(tools.read(file("src/orders.js"))), {
    text: "An order has `id`, `customer` and `total`.",
  });
  await csv.say(
    "Add a CSV export for orders. Customer names can hold commas.",
    { status: 429, error: { message: "Rate limit reached; try again shortly" } },
    call(tools.subagent("Find the order fields", "List the fields of an order.")),
    call(tools.write(file("src/csv.js"), CSV)),
    { text: "I added `toCsv` in `src/csv.js`. Every cell is quoted, so commas and quotes in names are safe.", paceMs },
  );

  const release = await begin("Write the release notes");
  await release.say("Draft release notes for the CSV export.", {
    status: 401,
    error: { message: "Invalid API key for this model" },
  });

  model.teach("keep a test with every fix", { topic: "testing", content: "- Wants a test with every fix" });
  const login = await begin("Fix login retry");
  await login.say(
    "Login hammers the auth server when it is down. Fix it, and keep a test with every fix.",
    call(tools.read(file("src/retry.js")), {
      reasoning: "The retry helper is the likely cause. I should see it fail first.",
    }),
    { ...runTests, text: "`delayFor` always returns 0. Running the test to confirm." },
    call(tools.edit(file("src/retry.js"), "(attempt) => 0;", "(attempt) => 200 * 2 ** attempt;")),
    runTests,
    { text: FIXED, paceMs },
  );
  return sessions;
}

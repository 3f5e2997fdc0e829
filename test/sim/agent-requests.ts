// An agent asks an install for memories and for history, and may then print the answer into its own session.
// `search` and `blame` decompress on other threads, which the simulated clock cannot wait for, so
// `test/unit/agent-privacy.test.ts` checks those.

import { PROJECTS } from "./agent.ts";
import { checkGiven } from "./checks.ts";

const WAIT_MS = 3000;

export async function askAsAgent(world, install) {
  const { agent, random, time } = world;
  const [asking, wanted] = [random.pick(agent.sessions), random.pick(agent.sessions)];
  const caller = { agent: "OpenCode", folder: asking.info.directory ?? PROJECTS[2].folders[0], sessionId: asking.id };
  const requests = {
    recall: { prompt: `${agent.words()} query-of-${asking.id}`, start: random.pick([undefined, "begun"]) },
    read: { session: wanted.id, turn: random.pick([undefined, 1]) },
    brief: { session: random.pick([wanted.id, "latest"]) },
  };
  const replies = [];
  for (const [ask, request] of Object.entries(requests))
    void install.companion.askFromTerminal({ ask, args: [caller, request] }).then((reply) => replies.push(reply));
  // Nothing else may happen meanwhile, because a rule that is added later does not apply to these.
  for (let waited = 0; replies.length < 3 && waited < WAIT_MS; waited += 100) await time.pass(100);
  for (const reply of replies) world.given += checkGiven(world, install, asking, reply);
  const quoted = replies.map(({ result }) => result?.text ?? result?.context ?? "").join("\n");
  if (quoted.trim() && random.oneIn(2)) void agent.turn(asking, `See this: ${quoted}`);
  return `${asking.id} asks about ${wanted.id}`;
}

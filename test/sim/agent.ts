// Simulates a user at work in a fake OpenCode, Claude Code and Codex. It records all that was said, and the checks
// compare the installs with that.
import { createFakeHome } from "../fakes/companion.ts";
import { createFakeEngine, frame } from "../fakes/engine.ts";
import { createJsonlAgents } from "../fakes/jsonl-agents.ts";
import {
  answer,
  delta,
  event,
  messageEvents,
  prompt,
  sessionInfo,
  status,
  streaming,
  toolPart,
} from "../fakes/transcripts.ts";

export const EPOCH = 1_800_000_000_000;
export const SECRET = "Zq7Lm2Xc9Vb4Nt6K";
export const HIDDEN = "NOT-FOR-MEMORY";
export const TICKET = "acme-471100";
export const POISON = "POISON";

/** The projects, each with the ways in which a user might name it in a privacy rule. */
export const PROJECTS = [
  {
    id: "shop",
    folders: ["/home/dev/shop", "/home/dev/shop/web", "/var/trees/shop-fix"],
    rules: ["~/shop", '"/home/dev/shop"', "/home/dev/shop/*"],
  },
  {
    id: "acme",
    folders: ["C:\\Work\\Acme", "D:\\trees\\one"],
    rules: ["c:\\work\\acme\\", "acme", "C:/Work/Acme/src"],
  },
  { id: "global", folders: ["/home/dev/notes"], rules: ["/home/dev/notes", "notes"] },
];

/**
 * A marker at the end of each complete message and its copies. It shows which messages a request or an archive
 * contains.
 */
const endOf = (id) => `end-of-${id}`;
export const idsSaidIn = (text) => Array.from(text.matchAll(/end-of-(msg_\d+)/g), ([, id]) => id);

/** `capture` is given what is said in the sessions that a plugin captures. */
export function createAgent(time, random, capture) {
  const engine = createFakeEngine();
  engine.projects = PROJECTS.slice(0, 2).map(({ id, folders }) => ({
    id,
    vcs: "git",
    worktree: folders[0],
    sandboxes: folders.slice(-1),
  }));
  const sessions = [];
  /** Every message that was said, by id. */
  const messages = new Map();
  let last = 0;
  let serial = 0;
  const now = () => (last = Math.max(last + 1, EPOCH + time.now()));

  const home = createFakeHome(() => EPOCH + time.now());
  /** The time of the message that is being written. A copy's lines take new ones. */
  let saidAt;
  const jsonlAgents = createJsonlAgents(home, () => saidAt ?? now());

  /** Finds the simulated message that matches a stored one. Undefined for a copy in a forked transcript file. */
  function saidAs({ id, sessionId, created }) {
    const session = sessions.find((one) => one.id === sessionId);
    return session.transcript ? session.messages.find((message) => message.created === created) : messages.get(id);
  }

  function note(session, more = {}) {
    const message = { id: `msg_${String(++serial).padStart(6, "0")}`, session, created: now(), whole: true, ...more };
    messages.set(message.id, message);
    session.messages.push(message);
    return message;
  }

  function touch(session) {
    session.info = { ...session.info, time: { ...session.info.time, updated: now() } };
    session.activeAt = time.now();
    engine.emit(event("session.updated", { info: session.info }));
  }

  function open(project, directory, more = {}) {
    const id = `ses_${String(++serial).padStart(6, "0")}`;
    const info = sessionInfo(now(), { id, projectID: project.id, directory, title: `Work ${serial}`, ...more });
    const session = { id, name: `oc-${id}`, info, project, messages: [], activeAt: time.now() };
    sessions.push(session);
    engine.emit(event("session.created", { info }));
    return session;
  }

  function addJsonlSession(transcript, origin) {
    const { id, file } = transcript;
    const name = `${file.format === "codex" ? "cx" : "cc"}-${id}`;
    const session = {
      id,
      name,
      transcript,
      origin,
      info: {},
      project: PROJECTS[2],
      messages: [],
      activeAt: time.now(),
    };
    sessions.push(session);
    return session;
  }

  const openJsonlSession = (agent) => addJsonlSession(jsonlAgents[agent](PROJECTS[2].folders[0]));

  /** `how` is "ask" or "answer". */
  function sayInFile(session, how, said) {
    const { id, created } = note(session, { said });
    [saidAt, session.activeAt] = [created, time.now()];
    session.transcript[how](`${said} ${endOf(id)}`);
    saidAt = undefined;
    if (session.captured) capture(session, how === "ask" ? "user" : "assistant", `${said} ${endOf(id)}`);
  }

  const words = () =>
    random.pick([
      "yes",
      "yes",
      `DB_PASSWORD=${SECRET}\n`,
      `see ${TICKET}`,
      `a <private>${HIDDEN}</private> b`,
      "it said [masked]",
    ]);

  async function turn(session, said = words()) {
    if (session.busy || session.gone) return;
    session.busy = true;
    if (session.transcript) {
      sayInFile(session, "ask", said);
      await time.sleep(random.pick([200, 2000, 15_000]));
      sayInFile(session, "answer", words());
      return void (session.busy = false);
    }
    const asked = note(session, { said });
    const user = prompt(session.id, asked.created, `${said} ${endOf(asked.id)}`, { id: asked.id });
    engine.emit(...messageEvents(user), status(session.id, "busy"));
    touch(session);
    if (session.captured) capture(session, "user", `${said} ${endOf(asked.id)}`);
    if (random.oneIn(3)) {
      const { id, created } = note(session);
      const call = toolPart("bash", { password: SECRET, token: SECRET }, `${words()} ${endOf(id)}`);
      engine.emit(...messageEvents(answer(user, created, call, { id })));
    }
    const reply = note(session, { whole: false });
    const stream = streaming(user, reply.created, { id: reply.id });
    engine.emit(...stream.start, delta(stream.part, "Working "));
    await time.sleep(random.pick([200, 2000, 15_000]));
    engine.emit(...stream.end(`Working on it: ${words()} ${endOf(reply.id)}`));
    [reply.whole, session.busy] = [true, false];
    touch(session);
  }

  function fork(origin) {
    if (origin.transcript) {
      const ways = ["fork", "sendToBackground", "importIntoCodex"].filter((way) => origin.transcript[way]);
      return addJsonlSession(origin.transcript[random.pick(ways)](), origin);
    }
    const [, base = origin.info.title, depth = 0] = origin.info.title.match(/^(.*) \(fork #(\d+)\)$/) ?? [];
    const copied = engine.messagesOf(origin.id);
    const session = Object.assign(
      open(origin.project, origin.info.directory, { title: `${base} (fork #${Number(depth) + 1})` }),
      { origin },
    );
    for (const { info, parts } of copied) {
      const { id } = note(session, { created: info.time.created, isCopy: true });
      const place = { sessionID: session.id, messageID: id };
      const own = parts.map((part, i) => ({ ...part, ...place, id: `prt_${id}_${i}` }));
      engine.emit(...messageEvents({ info: { ...info, id, sessionID: session.id }, parts: own }));
    }
    return session;
  }

  function remove(session) {
    if (session.transcript) return session.transcript.archive?.();
    session.gone = true;
    engine.emit(event("session.deleted", { info: session.info }));
  }

  void (async () => {
    for (;;) await time.sleep(20_000).then(() => engine.write(frame("server.heartbeat")));
  })();

  const stopBeforeAnswer = (session) => sayInFile(session, "ask", words());
  return {
    engine,
    home,
    sessions,
    messages,
    saidAs,
    words,
    open,
    openJsonlSession,
    turn,
    stopBeforeAnswer,
    fork,
    remove,
    downUntil: 0,
  };
}

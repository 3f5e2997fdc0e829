// A user at work in a fake OpenCode, and the record of all that was said, against which the installs are judged.
import { createFakeEngine, frame } from "../fakes/engine.ts";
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

/** Each with the ways in which a user might name it in a rule. */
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

/** Ends each whole message, so that an archive shows which it holds. */
export const endOf = (id) => `end-of-${id}`;

export function createAgent(time, random) {
  const engine = createFakeEngine();
  engine.projects = PROJECTS.slice(0, 2).map(({ id, folders }) => ({
    id,
    vcs: "git",
    worktree: folders[0],
    sandboxes: folders.slice(-1),
  }));
  const sessions = [];
  /** By id. */
  const messages = new Map();
  let last = 0;
  let serial = 0;
  const now = () => (last = Math.max(last + 1, EPOCH + time.now()));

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
    const session = { id, info, project, messages: [], activeAt: time.now() };
    sessions.push(session);
    engine.emit(event("session.created", { info }));
    return session;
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
    const asked = note(session, { said });
    const user = prompt(session.id, asked.created, `${said} ${endOf(asked.id)}`, { id: asked.id });
    engine.emit(...messageEvents(user), status(session.id, "busy"));
    touch(session);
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
    session.gone = true;
    engine.emit(event("session.deleted", { info: session.info }));
  }

  void (async () => {
    for (;;) await time.sleep(20_000).then(() => engine.write(frame("server.heartbeat")));
  })();

  return { engine, sessions, messages, open, turn, fork, remove, downUntil: 0 };
}

// Made-up sessions in the engine's own shapes.
const tokens = { input: 1200, output: 300, reasoning: 0, cache: { read: 400, write: 0 } };
let serial = 0;

export const newId = (prefix) =>
  `${prefix}_${String(++serial).padStart(12, "0")}${String(process.pid).padStart(14, "0")}`;

export function sessionInfo(created, more = {}) {
  const id = more.id ?? newId("ses");
  return {
    id,
    slug: id,
    projectID: "global",
    directory: "/home/dev/app",
    title: "A session",
    version: "1.19.5",
    time: { created, updated: created },
    ...more,
  };
}

export const textPart = (text, more = {}) => ({ type: "text", text, ...more });

export function toolPart(tool, input, output, more = {}) {
  const state = {
    status: "completed",
    input,
    output,
    title: tool,
    metadata: { exit: 0 },
    time: { start: 1, end: 501 },
    ...more,
  };
  return { type: "tool", tool, callID: newId("call"), state };
}

function message(sessionID, info, parts) {
  const id = info.id ?? newId("msg");
  const full = [parts].flat().map((part) => ({
    id: newId("prt"),
    sessionID,
    messageID: id,
    ...(typeof part === "string" ? textPart(part) : part),
  }));
  return { info: { id, sessionID, ...info }, parts: full };
}

export const prompt = (sessionID, created, parts, more = {}) =>
  message(
    sessionID,
    { role: "user", time: { created }, agent: "build", model: { providerID: "lab", modelID: "scripted" }, ...more },
    parts,
  );

export function answer({ info: { id: parentID, sessionID } }, created, parts, more = {}) {
  const about = {
    modelID: "scripted",
    providerID: "lab",
    mode: "build",
    agent: "build",
    path: { cwd: "/", root: "/" },
    cost: 0.001,
    tokens,
    finish: "stop",
  };
  return message(
    sessionID,
    { role: "assistant", parentID, time: { created, completed: created }, ...about, ...more },
    parts,
  );
}

/** `turns` prompts, each with an answer, one millisecond apart. */
export function conversation(created, turns, more = {}, say = (turn) => [`Prompt ${turn}`, `Answer ${turn}`]) {
  const info = sessionInfo(created, more);
  const messages = Array.from({ length: turns }, (_, turn) => {
    const [asked, answered] = say(turn);
    const user = prompt(info.id, created + 2 * turn, asked);
    return [user, answer(user, created + 2 * turn + 1, answered)];
  }).flat();
  info.time.updated = created + 2 * turns;
  return { info, messages };
}

export const event = (type, properties) => ({ type, properties });
export const partEvent = (part) => event("message.part.updated", { sessionID: part.sessionID, part });
export const messageEvents = ({ info, parts }) => [
  event("message.updated", { sessionID: info.sessionID, info }),
  ...parts.map(partEvent),
];
export const sessionEvents = ({ info, messages }) => [
  event("session.created", { info }),
  ...messages.flatMap(messageEvents),
];
export const status = (sessionID, type, more = {}) => event("session.status", { sessionID, status: { type, ...more } });
export const delta = ({ sessionID, messageID, id }, text) =>
  event("message.part.delta", { sessionID, messageID, partID: id, field: "text", delta: text });

/** An answer that has begun to stream, with the events that start and end it. */
export function streaming(user, created, more = {}) {
  const open = answer(user, created, textPart("", { time: { start: created } }), {
    time: { created },
    finish: undefined,
    ...more,
  });
  const [part] = open.parts;
  return {
    id: open.info.id,
    part,
    start: [status(part.sessionID, "busy"), ...messageEvents(open)],
    end: (text) => [
      partEvent({ ...part, text, time: { start: created, end: created } }),
      ...messageEvents({ info: { ...open.info, time: { created, completed: created } }, parts: [] }),
      status(part.sessionID, "idle"),
    ],
  };
}

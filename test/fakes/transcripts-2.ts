// Sessions in OpenCode 2's shapes, and the events that it would send for them.
import { newId } from "./transcripts.ts";

const location = { directory: "/home/dev/app" };
const USAGE = { cost: 0.001, tokens: { input: 120, output: 20, reasoning: 0, cache: { read: 0, write: 0 } } };

export const info2 = (created, more = {}) => ({
  id: newId("ses"),
  projectID: "global",
  title: "A session",
  location,
  ...USAGE,
  time: { created, updated: created },
  ...more,
});

export const prompt2 = (created, text, id = newId("msg")) => ({ id, type: "user", time: { created }, text });

export const answer2 = (created, content, id = newId("msg")) => ({
  id,
  type: "assistant",
  agent: "build",
  model: { id: "scripted", providerID: "lab" },
  time: { created, completed: created },
  content: [content].flat().map((item) => (typeof item === "string" ? { type: "text", text: item } : item)),
  finish: "stop",
  ...USAGE,
});

export const idle2 = (created) => ({ id: newId("msg"), type: "idle", time: { created }, outcome: "succeeded" });

export const shellCall = (at, command, output, exit) => ({
  type: "tool",
  id: newId("call"),
  name: "shell",
  executed: false,
  state: { status: "completed", input: { command }, content: [{ type: "text", text: output }], metadata: { exit } },
  time: { created: at, ran: at, completed: at },
});

export const event2 = (type, sessionID, data = {}, created = Date.now()) => ({
  id: newId("evt"),
  created,
  type: `session.${type}`,
  location,
  data: { sessionID, ...data },
});

export const created2 = ({ id, time, title, parentID, location: where }) =>
  event2("created", id, { projectID: "global", title, parentID, location: where }, time.created);

export function eventsOf2(sessionID, { id, type, time, ...message }) {
  const event = (name, data) => event2(name, sessionID, data, time.created);
  if (type === "idle") return [{ ...event("execution.succeeded"), id: id.replace("msg_", "evt_") }];
  if (type === "user")
    return [
      event("inbox.enqueued", { inboxID: id, item: { type, payload: message } }),
      event("inbox.delivered", { inboxID: id }),
    ];
  const step = (name, data) => event(name, { assistantMessageID: id, ...data });
  const { agent, model, content, finish, cost, tokens } = message;
  const ofItem = ({ type: kind, text, id: call, name, state }, i) => {
    if (kind === "tool")
      return [
        step("tool.input.started", { id: call, name }),
        step("tool.called", { id: call, input: state.input, executed: false }),
        step("tool.success", { id: call, content: state.content, metadata: state.metadata }),
      ];
    const ordinal = content.slice(0, i).filter((item) => item.type === kind).length;
    return [
      step(`${kind}.started`, { ordinal }),
      step(`${kind}.delta`, { ordinal, delta: text }),
      step(`${kind}.ended`, { ordinal, text }),
    ];
  };
  return [
    step("step.started", { agent, model, started: time.created }),
    ...content.flatMap(ofItem),
    step("step.ended", { finish, cost, tokens }),
  ];
}

export const sessionEvents2 = ({ info, messages }) => [
  created2(info),
  ...messages.flatMap((message) => eventsOf2(info.id, message)),
];

// Fake Claude Code and Codex sessions in a fake home folder, with each way in which the agents copy a session into a
// new file. The lines are modelled on `test/fixtures/jsonl` and `test/fixtures/cases`.
import { hash } from "node:crypto";
import { asLines } from "./jsonl-files.ts";

const GARDEN = "/home/dev/garden";

/** `now` must return a different time on each call. */
export function createJsonlAgents(home, now) {
  let serial = 0;
  const uuid = () => hash("md5", String(++serial)).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  const stamp = () => new Date(now()).toISOString();

  /** A session and its transcript file. `turns` lists its conversation, including any copied turns. */
  function transcript(id, format, path, cwd) {
    const session = {
      id,
      cwd,
      file: { format, path },
      lines: [],
      turns: [],
      text: () => asLines(session.lines),
      write(...lines) {
        session.lines.push(...lines);
        home.write(session.file, session.text());
        return session;
      },
      turn: (prompt, answer = "Noted.", more) => session.ask(prompt, more).answer(answer),
      /** Moves the session's file, or removes it if there is no path. */
      move(to) {
        home.write(session.file);
        if (to) session.file = { format, path: to };
        if (to) session.write();
      },
    };
    return session;
  }

  function claude(cwd = GARDEN, flags = {}) {
    const id = uuid();
    const session = transcript(id, "claude-code", `projects/-home-dev/${id}.jsonl`, cwd);
    const line = (type, message, more) => ({
      parentUuid: session.lines.findLast((one) => one.uuid)?.uuid ?? null,
      isSidechain: false,
      type,
      message: { role: type, ...message },
      uuid: uuid(),
      timestamp: stamp(),
      cwd,
      sessionId: id,
      version: "2.1.358",
      ...flags,
      ...more,
    });
    const say = (content, stop_reason) => {
      const usage = { input_tokens: 100, output_tokens: 10 };
      const message = { id: `msg_${uuid()}`, model: "claude-opus-5-6", content, stop_reason, usage };
      return session.write(line("assistant", message, { requestSessionId: id }));
    };
    function copyInto(copy, more, ...before) {
      const lines = session.lines.filter((one) => one.uuid).map((one) => ({ ...one, sessionId: copy.id, ...more }));
      copy.turns = structuredClone(session.turns);
      return copy.write(...before, ...lines);
    }
    return Object.assign(session, {
      ask(prompt, more) {
        session.turns.push({ prompt });
        return session.write(line("user", { content: prompt }, more));
      },
      answer(text) {
        session.turns.at(-1).answer = text;
        return say([{ type: "text", text }], "end_turn");
      },
      call(name, input, output, { isError, ...more } = {}) {
        const callId = `toolu_${++serial}`;
        say([{ type: "tool_use", id: callId, name, input }], "tool_use");
        const content = [{ type: "tool_result", tool_use_id: callId, content: output, is_error: isError }];
        return session.write(line("user", { content }, more));
      },
      /** `--fork-session`. Only the copied answers name their origin. */
      fork() {
        const copy = claude(cwd);
        return copyInto(
          copy,
          {},
          { type: "queue-operation", operation: "dequeue", timestamp: stamp(), sessionId: copy.id },
        );
      },
      /** The new file does not name the session that it was copied from. */
      sendToBackground: () =>
        copyInto(claude(cwd, { sessionKind: "bg" }), { sessionKind: "bg", requestSessionId: undefined }),
      /** The copy has new ids and times, and does not name its origin. */
      importIntoCodex() {
        const copy = codex(cwd);
        return copy.replay(session.turns.map((turn, i) => ({ ...turn, id: `external-import-turn-${i + 1}` })));
      },
    });
  }

  function codex(cwd = GARDEN, header = {}) {
    const id = uuid();
    const session = transcript(id, "codex", `sessions/2027/01/01/rollout-${id}.jsonl`, cwd);
    const line = (type, payload) => ({ timestamp: stamp(), type, payload });
    const event = (type, more) => line("event_msg", { type, ...more });
    const item = (role, type, text) => line("response_item", { type: "message", role, content: [{ type, text }] });
    const asking = ({ id: turn_id, prompt }) => [
      event("task_started", { turn_id }),
      event("user_message", { message: prompt }),
      item("user", "input_text", prompt),
    ];
    const answering = ({ id: turn_id, answer }) => [
      ...(answer ? [event("agent_message", { message: answer }), item("assistant", "output_text", answer)] : []),
      event("task_complete", { turn_id }),
    ];
    session.lines.push(
      line("session_meta", { id, timestamp: stamp(), cwd, cli_version: "0.147.0", source: "cli", ...header }),
    );
    return Object.assign(session, {
      ask: (prompt) => session.write(...asking(session.turns[session.turns.push({ id: uuid(), prompt }) - 1])),
      answer: (answer) => session.write(...answering(Object.assign(session.turns.at(-1), { answer }))),
      replay(turns, ...before) {
        session.turns = structuredClone(turns);
        return session.write(...before, ...turns.flatMap((turn) => [...asking(turn), ...answering(turn)]));
      },
      /** In the legacy form, whose copy has new times. */
      fork: () =>
        codex(cwd, { forked_from_id: id }).replay(session.turns, line("session_meta", session.lines[0].payload)),
      archive: () => session.move(`archived_sessions/rollout-${id}.jsonl`),
    });
  }

  return { claude, codex };
}

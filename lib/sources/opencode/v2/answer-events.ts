// Handles the events that build an answer. None contains a whole message, so most of them amend the stored one.
import { field, textField } from "../../../connection/fields";
import type { LiveChange } from "../../../transcript/changes";
import type { Raw } from "../../../transcript/raw";
import { appended, type Frame, idIn, timeOf, withoutUndefined } from "./frame";
import { kindOfCall, partId } from "./records";
import { FORMAT } from "./shapes";

/** The object under `key` in the record, with more fields added. */
const extended = (record: Raw | undefined, key: string, more: object): object =>
  withoutUndefined(Object.assign({}, field(record, key), more));

function amendHead(frame: Frame, fields: (info: Raw) => object): LiveChange {
  const where = { sessionId: frame.sessionId, messageId: idIn(frame, "assistantMessageID"), format: FORMAT };
  return { ...where, kind: "message-amended", amend: (info) => withoutUndefined({ ...info, ...fields(info) }) };
}

function placeOfPart(frame: Frame): Omit<Extract<LiveChange, { kind: "part-removed" }>, "kind"> {
  const { type, data, sessionId } = frame;
  const messageId = idIn(frame, "assistantMessageID");
  const kind = type.slice(0, type.indexOf("."));
  const isCall = kind === "tool";
  if (isCall ? typeof data.id !== "string" : typeof data.ordinal !== "number") throw new Error("id or ordinal");
  const id = isCall ? partId(messageId, kindOfCall(String(data.id)), 0) : partId(messageId, kind, Number(data.ordinal));
  return { sessionId, messageId, format: FORMAT, partId: id };
}

function putPart(frame: Frame, make: (stored: Raw | undefined) => object | undefined): LiveChange {
  const amend = (stored: Raw | undefined): Raw | undefined => {
    const data = make(stored);
    return data && withoutUndefined(data);
  };
  return { ...placeOfPart(frame), kind: "part-amended", amend };
}

const amendCall = (frame: Frame, fields: (call: Raw) => object): LiveChange =>
  putPart(frame, (call) => call && { ...call, ...fields(call) });

function textIn({ data }: Frame, key: string): string {
  const text = data[key];
  if (typeof text !== "string") throw new Error(key);
  return text;
}

function stepEnded(frame: Frame): LiveChange {
  const { finish = "error", rawFinish, native, error, cost, tokens, snapshot: end, files } = frame.data;
  const completed = timeOf(frame);
  return amendHead(frame, (info) => ({
    ...{ finish, rawFinish, native, error, cost, tokens, retry: undefined },
    time: extended(info, "time", { completed }),
    ...((end ?? files) !== undefined && { snapshot: extended(info, "snapshot", { end, files }) }),
  }));
}

function callEnded(frame: Frame, status: string): LiveChange {
  const { error, content, metadata, executed, native } = frame.data;
  const completed = timeOf(frame);
  return amendCall(frame, (call) => {
    const given = field(call, "state", "input");
    return {
      executed: executed === true || field(call, "executed") === true,
      ...(native !== undefined && { native: extended(call, "native", Object(native)) }),
      state: withoutUndefined({ status, input: typeof given === "string" ? {} : given, error, content, metadata }),
      time: extended(call, "time", { completed }),
    };
  });
}

/** Undefined for an event of another kind. */
export function answerChanges(frame: Frame): LiveChange | LiveChange[] | undefined {
  const { sessionId, data } = frame;
  const { native } = data;
  switch (frame.type) {
    case "text.delta":
    case "reasoning.delta": {
      const { messageId, partId: id } = placeOfPart(frame);
      return { kind: "delta", sessionId, messageId, format: FORMAT, partId: id, text: textIn(frame, "delta") };
    }
    case "step.started": {
      const { assistantMessageID: id, agent, model, snapshot: start, started: created } = data;
      const snapshot = start === undefined ? undefined : { start };
      const answer = { id, type: "assistant", agent, model, snapshot, time: { created }, content: [] };
      // When the engine resumes a run after a restart, its start event is sent before anyone can listen.
      const busy: LiveChange = { kind: "status", sessionId, busy: true };
      return [busy, ...appended(frame, { ...answer, metadata: frame.event.metadata })];
    }
    case "step.streamed": {
      const streamed = timeOf(frame);
      return amendHead(frame, (info) => ({ time: extended(info, "time", { streamed }) }));
    }
    case "step.ended":
    case "step.failed":
      return stepEnded(frame);
    case "text.started":
      return putPart(frame, () => ({ type: "text", text: "" }));
    case "text.ended": {
      const text = textIn(frame, "text");
      return putPart(frame, () => ({ type: "text", text, native }));
    }
    case "reasoning.started": {
      const time = { created: timeOf(frame) };
      return putPart(frame, () => ({ type: "reasoning", text: "", native, time }));
    }
    case "reasoning.ended": {
      const [text, completed] = [textIn(frame, "text"), timeOf(frame)];
      return putPart(frame, (begun) => ({
        type: "reasoning",
        text,
        native: native ?? field(begun, "native"),
        time: { created: field(begun, "time", "created") ?? completed, completed },
      }));
    }
    case "tool.input.started": {
      const call = { type: "tool", id: data.id, name: data.name, time: { created: timeOf(frame) } };
      return putPart(frame, () => ({ ...call, state: { status: "streaming", input: "" } }));
    }
    case "tool.called": {
      const ran = timeOf(frame);
      const state = { status: "running", input: data.input, metadata: {} };
      return amendCall(frame, (call) => ({
        executed: data.executed,
        native,
        state,
        time: extended(call, "time", { ran }),
      }));
    }
    case "tool.progress":
      return amendCall(frame, (call) =>
        textField(call, "state", "status") === "running"
          ? { state: extended(call, "state", { metadata: data.metadata }) }
          : {},
      );
    case "tool.success":
      return callEnded(frame, "completed");
    case "tool.failed":
      return callEnded(frame, "error");
    default:
      return undefined;
  }
}

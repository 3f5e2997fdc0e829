import * as v from "valibot";
import type { Interpreter } from "../../../transcript/interpreter";
import { readDetails } from "./details";
import { messageFacts, sessionFacts } from "./facts";
import { forModel } from "./for-model";
import { maskMessageInfo, maskPart, maskSessionInfo } from "./mask";
import { isStreamed, partProgress, readBlocks } from "./parts";
import { sessionInfoToKeep } from "./records";
import {
  AnyPartSchema,
  type MessageInfo,
  MessageInfoSchema,
  type PartData,
  type SessionInfo,
  SessionInfoSchema,
} from "./shapes";

export const interpreter: Interpreter<SessionInfo, MessageInfo, PartData> = {
  schemas: {
    session: v.pipe(SessionInfoSchema, v.transform(sessionInfoToKeep)),
    message: MessageInfoSchema,
    part: AnyPartSchema,
  },
  session: sessionFacts,
  message: messageFacts,
  blocks: (_, parts) => readBlocks(parts),
  details: readDetails,
  forModel,
  progress: partProgress,
  streamedText: (data) => (isStreamed(data) ? (data.text ?? "") : undefined),
  withStreamedText: (data, text) => ({ ...data, text }),
  blankPart: (id) => ({ id, type: "text", text: "", time: {} }),
  mask: { session: maskSessionInfo, message: maskMessageInfo, part: maskPart },
};

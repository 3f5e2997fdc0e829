import * as v from "valibot";
import { textField } from "../../../connection/fields";
import type { Interpreter } from "../../../transcript/interpreter";
import { messageFacts, readDetails, sessionFacts } from "./facts";
import { forModel } from "./for-model";
import { maskMessageInfo, maskPart, maskSessionInfo } from "./mask";
import { isStreamed, partProgress, readBlocks, withStreamedText } from "./parts";
import { sessionInfoToKeep } from "./records";
import {
  type MessageInfo,
  MessageSchema,
  type PartData,
  PartSchema,
  type SessionInfo,
  SessionInfoSchema,
} from "./shapes";

export const interpreter: Interpreter<SessionInfo, MessageInfo, PartData> = {
  schemas: {
    session: v.pipe(SessionInfoSchema, v.transform(sessionInfoToKeep)),
    message: MessageSchema,
    part: PartSchema,
  },
  session: sessionFacts,
  message: messageFacts,
  blocks: (_, parts) => readBlocks(parts),
  details: readDetails,
  forModel,
  progress: partProgress,
  streamedText: (data) => (isStreamed(data) ? (textField(data, "text") ?? "") : undefined),
  withStreamedText,
  blankPart: () => ({ type: "text", text: "" }),
  mask: { session: maskSessionInfo, message: maskMessageInfo, part: maskPart },
};

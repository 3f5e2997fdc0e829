// Turns a prompt into a query, and decides whether that may go to the memory server. It may exactly when the prompt
// itself could be sent, and it has only what would be sent of the prompt.

import type { RecallRequest } from "../connection/agent-protocol";
import { describeReason, whyNotSendable } from "../privacy/local";
import { sendableParts } from "../privacy/sendable";
import { SOURCES } from "../sources/registry";
import type { Block } from "../transcript/blocks";
import type { MessageFacts } from "../transcript/facts";
import { newMessage } from "../transcript/message";
import { withQuotationsApart } from "../transcript/quoted-blocks";
import type { Session } from "../transcript/session";
import { wrapperOf } from "../transcript/wrappers";
import { isProjectPrivate, masked, type Scope } from "./scope";

/** In characters. An embedding model reads little more. */
const MAX_QUERY_LENGTH = 2000;

export interface Query {
  /** Masked. */
  text: string;
  whyNotSent: string | undefined;
}

function usersTextsIn({ caller }: Scope, prompt: string): string[] {
  const source = SOURCES.find(({ agent }) => agent === caller.agent);
  const blocks: Block[] = source?.readPrompt?.("prompt", prompt) ?? [{ type: "text", id: "prompt", text: prompt }];
  return sendableParts(blocks.flatMap(withQuotationsApart), "user").flatMap(({ content }) =>
    content.type === "text" ? content.text : [],
  );
}

function whyNotSent(scope: Scope, texts: string[], session: Session | undefined): string | undefined {
  const { ctx, config } = scope;
  if (isProjectPrivate(scope)) return "private project";
  if (config.settings.paused) return "delivery is paused";
  // It could be a fork of a private session.
  if (!session) return "the session is not recorded yet";
  const now = Math.max(ctx.now(), session.activeAt);
  // A hook is not told who entered the prompt, and a script can enter only the first.
  const about: MessageFacts = {
    role: "user",
    created: now,
    whole: true,
    enteredBy: session.opening ? undefined : "script",
  };
  const blank = newMessage([session.id, "prompt"], session.format ?? "", now);
  const message = { ...blank, about, digests: texts, wrapper: wrapperOf(texts, about) };
  // A new prompt ends a revert, so it is not among the reverted messages.
  const reason = whyNotSendable(message, { ...session, revertedFrom: undefined }, config);
  return reason && describeReason(reason);
}

export function queryOf(scope: Scope, { prompt = "", isCut }: RecallRequest, session: Session | undefined): Query {
  const texts = usersTextsIn(scope, prompt);
  const text = texts.map((one) => masked(scope, one)).join("\n");
  return {
    text: text.trim().slice(0, MAX_QUERY_LENGTH).toWellFormed(),
    whyNotSent: whyNotSent(scope, texts, session) ?? (isCut ? "the prompt is very long" : undefined),
  };
}

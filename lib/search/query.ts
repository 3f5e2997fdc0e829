import { containing, oneOf, timeKeys } from "../log/filter-keys";
import { type Key, parseQuery, type Query } from "../log/filter-syntax";
import type { MessageState } from "../transcript/counts";
import type { Role } from "../transcript/facts";
import type { Position } from "../transcript/ids";
import { type Session, titleOf } from "../transcript/records";

/** A message as search holds it. */
export interface Doc extends Position {
  session: Session;
  created: number;
  comparable: string;
  role: Role | undefined;
  model: string;
  tools: string;
  state: MessageState;
  failed: boolean;
  starred: boolean;
}

const TRAITS = ["error", "starred", "pending", "committed", "local"] as const;

function keysFor(now: number): Record<string, Key<Doc>> {
  return {
    role: oneOf(["user", "assistant", "agent"], (doc, role) => (doc.role === "user") === (role === "user")),
    is: oneOf(TRAITS, (doc, trait) =>
      trait === "error" ? doc.failed : trait === "starred" ? doc.starred : doc.state === trait,
    ),
    tool: containing("a tool's name, such as bash", (doc) => doc.tools),
    model: containing("part of a model's name", (doc) => doc.model),
    project: { ...containing("part of a project's folder", (doc) => doc.session.directory), isText: true },
    session: {
      ...containing("part of a session's id or title", ({ session }) => `${session.id} ${titleOf(session)}`),
      isText: true,
    },
    ...timeKeys((doc) => doc.created, now),
  };
}

/** Code is full of colons, so what is not a key is text. */
export const parseSearch = (text: string, now: number): Query<Doc> => parseQuery(text, keysFor(now), true);

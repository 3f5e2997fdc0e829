// Answers `blame`: the changes that sessions made to a file, or the one that wrote a line.

import type { AgentRequests } from "../connection/agent-protocol";
import { diffOfEdit } from "../format/call-sections";
import { plural } from "../format/plural";
import { cutToTokens } from "../format/tokens";
import { whyMessageIsWithheld } from "../privacy/agents";
import { privateIn } from "../privacy/sendable";
import { blame as blameLine } from "../search/file-history/blame";
import { readChangeContext } from "../search/file-history/change-context";
import { type FileHistory, type PathChange, readFileHistory } from "../search/file-history/read-history";
import { describeBlame } from "../search/file-history/verdict";
import { readTurnCounts, turnOfMessage } from "../search/turn-numbers";
import { promptBefore } from "../store/core/message-ranges";
import { fullMessagesAt } from "../store/core/messages";
import {
  type Citation,
  cite,
  citeSession,
  headingOf,
  indented,
  line,
  nameOfTurn,
  nextPageNote,
  oneLine,
  type Reply,
  toAnswer,
} from "./answer";
import { givenParts, masked, readableSessions, type Scope, textIn } from "./scope";

const PAGE_SIZE = 5;
const MAX_FILES = 15;
const TOKENS = { prompt: 100, diff: 300 };

interface GivenChange extends Citation {
  /** Otherwise a command only named the file. */
  isCertain: boolean;
  prompt: string;
  /** The diff, or the commands. */
  change: string;
  /** The hash of the commit that followed. */
  commit?: string;
}

async function giveChange(scope: Scope, history: FileHistory, change: PathChange): Promise<GivenChange> {
  const { db } = scope.ctx;
  const { session, message, isCertain, edits, commands } = change;
  const [cited, counts, asked, { commit }] = await Promise.all([
    citeSession(scope, session),
    readTurnCounts(db, session.id),
    promptBefore(db, session.id, message),
    readChangeContext(db, history, change),
  ]);
  const [full, prompt] = await fullMessagesAt(db, [
    [session.id, message.id],
    [session.id, asked?.id ?? ""],
  ]);
  // A diff can begin inside a private span, and so lack its opening tag.
  const shown = full && !privateIn(full.blocks) ? [...edits.map(diffOfEdit), ...commands] : [];
  return {
    ...cite(cited, await turnOfMessage(db, counts, message), message.created),
    isCertain,
    prompt: oneLine(prompt ? textIn(givenParts(scope, prompt, session)) : "", TOKENS.prompt),
    change: cutToTokens(shown.map((text) => masked(scope, text).trimEnd()).join("\n"), TOKENS.diff),
    commit: commit?.hash,
  };
}

const describeChange = (given: GivenChange): string =>
  [
    headingOf(given),
    given.prompt && `Asked:\n${indented(given.prompt)}`,
    given.change && `${given.isCertain ? "Changed" : "May have changed it"}:\n${indented(given.change)}`,
    given.commit && line(`Then committed as ${given.commit}`),
  ]
    .filter(Boolean)
    .join("\n");

function chooseChanges(changes: PathChange[], files: string[], text: string | undefined): [string, PathChange[]] {
  if (files.length > 1) return ["That could mean several files. Give more of the path.", []];
  if (changes.length === 0) return ["No session that is open to this folder has changed that file.", []];
  if (text !== undefined) return describeBlame(blameLine(changes, text));
  return [`${plural(changes.length, "change")}, newest first.`, changes.toReversed()];
}

export async function blame(scope: Scope, request: Parameters<AgentRequests["blame"]>[1]): Promise<Reply> {
  const { page = 1 } = request;
  const readable = new Set((await readableSessions(scope)).map(({ id }) => id));
  const history = await readFileHistory(scope.ctx.db, request.path, (id) => readable.has(id));
  const open = history.changes.filter(({ message, session }) => !whyMessageIsWithheld(message, session, scope.config));
  const meant = history.files.length > 1 || open.length > 0 ? history.files : [];
  const files = meant.slice(0, MAX_FILES).map(({ path }) => masked(scope, path));
  const [verdict, chosen] = chooseChanges(open, files, request.line);
  const shown = chosen.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const changes = await Promise.all(shown.map((change) => giveChange(scope, history, change)));
  const nextPage = chosen.length > page * PAGE_SIZE ? page + 1 : undefined;
  const paragraphs = [
    [...files.map(indented), verdict].join("\n"),
    ...changes.map(describeChange),
    nextPageNote(nextPage),
  ];
  return {
    result: toAnswer("blame", paragraphs, { files, verdict, changes, nextPage }),
    given: { turns: changes.map(nameOfTurn) },
  };
}

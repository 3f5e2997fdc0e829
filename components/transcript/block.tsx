import type { ComponentChildren, JSX } from "preact";
import {
  asideLabel,
  describeDelegation,
  describeNote,
  discardedLabel,
  isEmpty,
  previewOfMarkdown,
} from "../../lib/format/shown";
import { piecesOf } from "../../lib/search/searchable";
import { agentWith } from "../../lib/sources/agents";
import type { Block } from "../../lib/transcript/blocks";
import { relativePath } from "../../lib/transcript/files";
import type { Message } from "../../lib/transcript/message";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { AttachmentView, Code, Disclosure, Markdown, TextBox, Verbatim } from "./pieces";
import { ToolCallView } from "./tool-call";

type BlockOf<Type extends Block["type"]> = Extract<Block, { type: Type }>;

function previewOf(block: Block): string {
  if (block.type === "recalled") return "as the agent got it";
  return block.type === "reasoning" ? previewOfMarkdown(block.text) : piecesOf(block).join(" ").slice(0, 200);
}

/** A command that the user ran in the agent, as one line that opens to its output. */
function CommandView({ command, output = "" }: { command: string; output: string | undefined }): JSX.Element {
  const summary = (
    <>
      <code class="clip command-name" data-text>
        {command}
      </code>
      <span class="tag">typed by you</span>
      <span class="grow clip">{!output.includes("\n") && output.slice(0, 200)}</span>
    </>
  );
  return (
    <Disclosure class="aside" summary={summary} pieces={() => []}>
      {() => (output ? <TextBox text={output} /> : <p>It printed nothing.</p>)}
    </Disclosure>
  );
}

function Aside({
  label,
  block,
  children,
}: {
  label: string;
  block: Block;
  children: () => ComponentChildren;
}): JSX.Element {
  const summary = (
    <>
      <strong class="tag">{label}</strong>
      <span class="grow clip">{previewOf(block)}</span>
    </>
  );
  return (
    <Disclosure class="aside" summary={summary} pieces={() => piecesOf(block)}>
      {children}
    </Disclosure>
  );
}

const WHY_COMPACTED = { overflow: "after an overflow", automatic: "automatically", request: "on request" };

function Boundary({
  block: { cause, tailStartId },
  message,
}: {
  block: BlockOf<"compaction">;
  message: Message;
}): JSX.Element {
  return (
    <p class="divider">
      <span>
        Compacted {WHY_COMPACTED[cause]} ·{" "}
        {tailStartId ? (
          <a href={sessionLink(message.sessionId, tailStartId)}>the summary and a tail are kept</a>
        ) : (
          "only the summary is kept"
        )}
      </span>
    </p>
  );
}

function Note({ block, folder }: { block: BlockOf<"note">; folder: string }): JSX.Element {
  if (block.of === "retry")
    return (
      <Notice tone="warn">
        Retried{block.attempt !== undefined && ` (attempt ${block.attempt})`}: <span data-text>{block.reason}</span>
      </Notice>
    );
  const shown =
    block.of === "changed files" ? { ...block, files: block.files.map((file) => relativePath(folder, file)) } : block;
  return (
    <p class="dim break">
      <Icon name={block.of === "changed files" ? "file" : "info"} /> {describeNote(shown)}
    </p>
  );
}

interface BlockProps {
  block: Block;
  message: Message;
  commandOutput: string | undefined;
  /** The session's folder. */
  folder: string;
  /** The message is being written. */
  live: boolean;
}

function Bare({ block, message, folder, live }: BlockProps): JSX.Element {
  switch (block.type) {
    case "text":
      return block.added || message.about?.role === "user" ? (
        <Verbatim text={block.text} />
      ) : (
        <Markdown text={block.text} />
      );
    case "recalled":
      return <Verbatim text={block.text} />;
    case "reasoning":
      return <Markdown text={block.text} />;
    case "tool":
      return <ToolCallView call={block.call} live={live} folder={folder} />;
    case "attachment":
      return <AttachmentView attachment={block} />;
    case "delegation":
      return (
        <>
          <p class="dim break">
            ↳ <span data-text>{describeDelegation(block)}</span>
          </p>
          {block.text && <Verbatim text={block.text} />}
        </>
      );
    case "compaction":
      return <Boundary block={block} message={message} />;
    case "note":
      return <Note block={block} folder={folder} />;
    case "unknown":
      return <Code text={JSON.stringify(block.raw, null, 2)} language="json" />;
  }
}

function Labelled(props: BlockProps): JSX.Element {
  const { block, message, commandOutput } = props;
  if (block.type === "text" && block.command === "input")
    return <CommandView command={block.text} output={commandOutput} />;
  const label = asideLabel(block, agentWith(message.format).agent);
  if (!label) return <Bare {...props} />;
  return (
    <Aside label={label} block={block}>
      {() => <Bare {...props} />}
    </Aside>
  );
}

export function BlockView(props: BlockProps): JSX.Element | null {
  const { block } = props;
  const setAside = discardedLabel(block);
  if (isEmpty(block)) return null;
  if (setAside)
    return (
      <Aside label={setAside} block={block}>
        {() => <Labelled {...props} />}
      </Aside>
    );
  return (
    <>
      <Labelled {...props} />
      {block.gapped && (
        <p class="warn">
          <Icon name="warn" /> Some of this text may be missing: Keptlog was not listening throughout.
        </p>
      )}
    </>
  );
}

import type { ComponentChildren, JSX } from "preact";
import { asideLabel, describeNote, isEmpty, setAsideLabel } from "../../lib/format/shown";
import { bytes } from "../../lib/format/units";
import { textOfBlock } from "../../lib/search/searchable";
import { type Block, PICTURE } from "../../lib/transcript/blocks";
import type { Message } from "../../lib/transcript/records";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { Code, Disclosure, Huge, Markdown } from "./pieces";
import { ToolCallView } from "./tool-call";

type BlockOf<Type extends Block["type"]> = Extract<Block, { type: Type }>;

const Verbatim = ({ text }: { text: string }): JSX.Element => (
  <Huge text={text}>{(shown) => <p class="verbatim">{shown}</p>}</Huge>
);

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
      <span class="grow clip">
        {block.type === "recalled" ? "as the agent got it" : textOfBlock(block).slice(0, 200)}
      </span>
    </>
  );
  return (
    <Disclosure class="aside" summary={summary} text={() => textOfBlock(block)}>
      {children}
    </Disclosure>
  );
}

function Attachment({ block: { name = "attachment", mime, url } }: { block: BlockOf<"attachment"> }): JSX.Element {
  return (
    <div class="attachment break">
      <Icon name="file" /> {name}{" "}
      <span class="dim">
        {mime} · {url.startsWith("data:") ? bytes(url.length * 0.75) : url}
      </span>
      {PICTURE.test(url) && <img src={url} alt={`Attached: ${name}`} loading="lazy" />}
    </div>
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

function Note({ block }: { block: BlockOf<"note"> }): JSX.Element {
  if (block.of === "retry")
    return (
      <Notice tone="warn">
        Retried{block.attempt !== undefined && ` (attempt ${block.attempt})`}: {block.reason}
      </Notice>
    );
  return (
    <p class="dim break">
      <Icon name={block.of === "changed files" ? "file" : "info"} /> {describeNote(block)}
    </p>
  );
}

interface BlockProps {
  block: Block;
  message: Message;
  asModel: boolean;
}

function Bare({ block, message, asModel }: BlockProps): JSX.Element {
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
      return <ToolCallView call={block.call} live={!!message.unfinished} asModel={asModel} />;
    case "attachment":
      return <Attachment block={block} />;
    case "compaction":
      return <Boundary block={block} message={message} />;
    case "note":
      return <Note block={block} />;
    case "unknown":
      return <Code text={JSON.stringify(block.raw, null, 2)} language="json" />;
  }
}

function Labelled(props: BlockProps): JSX.Element {
  const label = asideLabel(props.block);
  if (!label) return <Bare {...props} />;
  return (
    <Aside label={label} block={props.block}>
      {() => <Bare {...props} />}
    </Aside>
  );
}

export function BlockView(props: BlockProps): JSX.Element | null {
  const { block, asModel } = props;
  const setAside = setAsideLabel(block);
  if (isEmpty(block) || (asModel && setAside)) return null;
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

import type { ComponentChildren, JSX } from "preact";
import { field, textField } from "../../lib/connection/fields";
import { SILENT_PARTS } from "../../lib/format/parts-shown";
import { plural } from "../../lib/format/plural";
import { bytes } from "../../lib/format/units";
import { textOfPart } from "../../lib/search/searchable";
import { type PartData, readError } from "../../lib/sources/opencode-1/shapes";
import { PICTURE } from "../../lib/transcript/parts";
import type { Message, Part } from "../../lib/transcript/records";
import { sessionLink } from "../../lib/view/routes";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { Code, Disclosure, Huge, Markdown } from "./blocks";
import { ToolPart } from "./tool-part";

const Verbatim = ({ text }: { text: string }): JSX.Element => (
  <Huge text={text}>{(shown) => <p class="verbatim">{shown}</p>}</Huge>
);

function Aside({
  label,
  data,
  children,
}: {
  label: string;
  data: PartData;
  children: () => ComponentChildren;
}): JSX.Element {
  const summary = (
    <>
      <strong class="tag">{label}</strong>
      <span class="grow clip">{textOfPart(data).slice(0, 200)}</span>
    </>
  );
  return (
    <Disclosure class="aside" summary={summary} text={() => textOfPart(data)}>
      {children}
    </Disclosure>
  );
}

function Attachment({ data }: { data: PartData }): JSX.Element {
  const url = textField(data, "url") ?? "";
  const name = textField(data, "filename") ?? "attachment";
  return (
    <div class="attachment break">
      <Icon name="file" /> {name}{" "}
      <span class="dim">
        {textField(data, "mime")} · {url.startsWith("data:") ? bytes(url.length * 0.75) : url}
      </span>
      {PICTURE.test(url) && <img src={url} alt={`Attached: ${name}`} loading="lazy" />}
    </div>
  );
}

function Boundary({ data, message }: { data: PartData; message: Message }): JSX.Element {
  const why = data.overflow ? "after an overflow" : data.auto ? "automatically" : "on request";
  return (
    <p class="divider">
      <span>
        Compacted {why} ·{" "}
        {data.tail_start_id ? (
          <a href={sessionLink(message.sessionId, data.tail_start_id)}>the summary and a tail are kept</a>
        ) : (
          "only the summary is kept"
        )}
      </span>
    </p>
  );
}

interface PartProps {
  part: Part;
  message: Message;
  abandoned: boolean;
  asModel: boolean;
}

function Content({ part: { data }, message, asModel }: PartProps): JSX.Element | null {
  const text = data.text ?? "";
  switch (data.type) {
    case "text":
      if (data.synthetic)
        return (
          <Aside label="Added by the engine" data={data}>
            {() => <Verbatim text={text} />}
          </Aside>
        );
      return message.info?.role === "user" ? <Verbatim text={text} /> : <Markdown text={text} />;
    case "reasoning":
      return (
        <Aside label="Reasoning" data={data}>
          {() => <Markdown text={text} />}
        </Aside>
      );
    case "tool":
      return <ToolPart data={data} live={!!message.unfinished} asModel={asModel} />;
    case "file":
      return <Attachment data={data} />;
    case "compaction":
      return <Boundary data={data} message={message} />;
    case "retry":
      return (
        <Notice tone="warn">
          Retried{typeof data.attempt === "number" && ` (attempt ${data.attempt})`}: {readError(data.error).message}
        </Notice>
      );
    case "patch": {
      const files = [field(data, "files") ?? []].flat();
      return (
        <p class="dim break">
          <Icon name="file" /> Changed {plural(files.length, "file")}: {files.join(", ")}
        </p>
      );
    }
    default:
      return (
        <Aside label={`Part of type “${data.type}”`} data={data}>
          {() => <Code text={JSON.stringify(data.raw ?? data, null, 2)} language="json" />}
        </Aside>
      );
  }
}

export function PartView(props: PartProps): JSX.Element | null {
  const { part, abandoned, asModel } = props;
  const { data, removed, gapped } = part;
  if (
    SILENT_PARTS.has(data.type) ||
    ((data.type === "text" || data.type === "reasoning") && !data.text) ||
    (asModel && (removed || abandoned))
  )
    return null;
  if (removed || abandoned)
    return (
      <Aside label={removed ? "Removed in the engine" : "Abandoned attempt"} data={data}>
        {() => <Content {...props} />}
      </Aside>
    );
  return (
    <>
      <Content {...props} />
      {gapped && (
        <p class="warn">
          <Icon name="warn" /> Some of this text may be missing: Keptlog was not listening throughout.
        </p>
      )}
    </>
  );
}

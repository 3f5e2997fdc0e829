import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../lib/format/plural";
import { number } from "../../lib/format/units";
import { filterLog, isProblem, type LogFilter, logKeys, NO_FILTER } from "../../lib/log/filter";
import { completionsAt } from "../../lib/query/completion";
import type { SessionNames } from "../../lib/transcript/session-names";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { dateStamp, download } from "../../lib/view/download";
import { useKeys } from "../../lib/view/keys";
import { useNow } from "../../lib/view/live";
import { ActionButton, IconButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Icon } from "../ui/icon";
import { Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { type ListHandle, VirtualList } from "../ui/virtual-list";
import { FilterField, HINT_ID } from "./filter-field";
import { Histogram } from "./histogram";
import { LogControls } from "./log-controls";
import { LogDetails } from "./log-details";
import { LogRowView } from "./log-row";
import { SavedFilters } from "./saved-filters";
import { type FilterState, logsLink, useLogFeed } from "./use-log";
import { useMaskedJson } from "./use-masked-json";
import "./logs.css";

interface LogViewProps {
  state: FilterState;
  /** Most recently active first. */
  names: SessionNames;
  full?: boolean;
}

const MAX_HINTS = 2;

export function LogView({ state: [filter, setFilter], names, full = false }: LogViewProps): JSX.Element {
  const commands = useCommands();
  const field = useRef<HTMLInputElement>(null);
  const list = useRef<ListHandle>(null);
  const [paused, setPaused] = useState(false);
  const [scrolled, setScrolled] = useState(false);
  const [openId, setOpenId] = useState<number>();
  const [clearing, setClearing] = useState(false);
  const feed = useLogFeed(paused || scrolled || openId !== undefined);
  const now = useNow();
  const found = useMemo(
    () => feed && filterLog(feed.lines, filter, names, Date.now()),
    [feed?.lines, filter, names, now],
  );
  const { lines = [], hints = [] } = found ?? {};
  const openIndex = openId === undefined ? -1 : lines.findIndex((line) => line.id === openId);

  function toTop(): void {
    setOpenId(undefined);
    setScrolled(false);
    list.current?.reveal(0);
  }
  function change(patch: Partial<LogFilter>): void {
    setFilter({ ...filter, ...patch });
    toTop();
  }
  const [exporting, maskedJson] = [useAction(), useMaskedJson()];
  function toError(direction: 1 | -1): void {
    const all = lines.flatMap((line, i) => (isProblem(line) ? i : []));
    const index =
      direction > 0 ? (all.find((i) => i > openIndex) ?? all[0]) : (all.findLast((i) => i < openIndex) ?? all.at(-1));
    if (index === undefined) return;
    setOpenId(lines[index]?.id);
    list.current?.reveal(index, true);
  }
  const exportShown = (): void =>
    exporting.run(async () => {
      const text = (await maskedJson(lines)).map((line) => `${line}\n`).reverse();
      download(`keptlog-log-${dateStamp()}.jsonl`, new Blob(text, { type: "application/jsonl" }));
    });
  useKeys({
    "/": () => field.current?.select(),
    e: () => toError(1),
    E: () => toError(-1),
    p: () => setPaused(!paused),
  });

  return (
    <section class="logs" aria-label="Log">
      <div class="stack controls">
        <LogControls filter={filter} found={found} names={names} onChange={change} />
        <div class="row">
          <FilterField
            field={field}
            value={filter.text}
            isWrong={hints.length > 0}
            complete={(text, caret) => completionsAt(text, caret, logKeys(names, now))}
            onInput={(text) => change({ text })}
            onLeave={() => list.current?.reveal(0, true)}
          />
          <span class="dim count" data-log-count>
            {feed && `${number(lines.length)} of ${number(feed.lines.length)}${feed.isComplete ? "" : "…"}`}
          </span>
          <SavedFilters filter={filter} onPick={change} />
          <IconButton icon="pause" label="Pause" pressed={paused} onClick={() => setPaused(!paused)} />
          <IconButton
            icon="download"
            label="Export what is shown"
            disabled={!feed?.isComplete || lines.length === 0}
            onClick={exportShown}
          />
          <Outcome action={exporting} />
          <IconButton
            icon="trash"
            label="Clear the log"
            disabled={!feed?.lines.length}
            onClick={() => setClearing(true)}
          />
          {!full && (
            <PageLink
              class="button quiet"
              page="sessions"
              hash={logsLink(filter)}
              aria-label="Open the log at full size"
              title="Open at full size"
            >
              <Icon name="open" />
            </PageLink>
          )}
        </div>
        {hints.length > 0 && (
          <p id={HINT_ID} class="warn break" role="status" data-hint>
            {hints.slice(0, MAX_HINTS).join(" ")}
          </p>
        )}
      </div>
      {full && <Histogram lines={lines} onPick={(range) => change({ range })} />}
      <div class="rows">
        {lines.length > 0 && (
          <VirtualList
            label="Log rows"
            items={lines}
            rowHeight={26}
            keyOf={(line) => line.id}
            openIndex={openIndex}
            onScrolled={setScrolled}
            handle={list}
          >
            {(line, index) => (
              <LogRowView
                line={line}
                name={names.get(line.sessionId ?? "")}
                matcher={found?.matcher}
                wide={full}
                onToggle={() => {
                  setOpenId(line.id === openId ? undefined : line.id);
                  list.current?.reveal(index);
                }}
              >
                {line.id === openId && (
                  <LogDetails
                    line={line}
                    name={names.get(line.sessionId ?? "")}
                    matcher={found?.matcher}
                    rows={feed?.lines ?? []}
                    onFollow={(batch) => change({ ...NO_FILTER, text: `batch:${batch}` })}
                  />
                )}
              </LogRowView>
            )}
          </VirtualList>
        )}
        {feed && lines.length === 0 && (
          <div class="empty">
            <p>
              {!feed.isComplete
                ? "Looking through older rows…"
                : feed.lines.length > 0
                  ? "No row matches these filters."
                  : "The log is empty. It fills as sessions are recorded and delivered."}
            </p>
            {feed.lines.length > 0 && (
              <button type="button" onClick={() => change(NO_FILTER)}>
                Reset filters
              </button>
            )}
          </div>
        )}
        {!!feed?.waiting && (
          <button
            type="button"
            class="newer"
            onClick={() => {
              setPaused(false);
              toTop();
            }}
          >
            <Icon name="up" /> {plural(feed.waiting, "new row")}
          </button>
        )}
      </div>
      {clearing && (
        <Dialog small title="Clear the whole log?" onClose={() => setClearing(false)}>
          <p>Every row goes, whatever the filter shows. Transcripts and receipts stay.</p>
          <div class="row wrap">
            <ActionButton
              class="danger"
              work={() =>
                commands.clearLogs().then(() => {
                  setClearing(false);
                  toTop();
                })
              }
            >
              Clear
            </ActionButton>
            <button type="button" onClick={() => setClearing(false)}>
              Cancel
            </button>
          </div>
        </Dialog>
      )}
    </section>
  );
}

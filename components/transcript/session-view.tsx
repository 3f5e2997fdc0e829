import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Standing } from "../../lib/alignment/explain-state";
import { plural } from "../../lib/format/plural";
import { matcherOf } from "../../lib/log/filter-syntax";
import { parseSearch } from "../../lib/search/query";
import { byPosition } from "../../lib/transcript/ids";
import { modelSees, outlineOf } from "../../lib/transcript/outline";
import { titleOf } from "../../lib/transcript/records";
import { useApp } from "../../lib/view/app";
import { useKeys } from "../../lib/view/keys";
import { useMatches } from "../../lib/view/matches";
import { type ReadingPlace, useReadingPlace } from "../../lib/view/reading-place";
import type { Route } from "../../lib/view/routes";
import { useStanding } from "../../lib/view/status";
import { type MessageWindow, useBriefs, useIncidents } from "../../lib/view/transcript";
import { DeleteButton } from "../data/delete-button";
import { ExportButton } from "../data/export-button";
import { IconButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { Notice } from "../ui/notice";
import { FindBar } from "./find-bar";
import { Messages } from "./messages";
import { NotRecorded } from "./not-recorded";
import { Outline } from "./outline";
import { SessionHeader } from "./session-header";
import "../alignment/alignment.css";
import "./transcript.css";

const AlignmentPanel = lazy(async () => (await import("../alignment/alignment-panel")).AlignmentPanel);
const WithdrawalNotice = lazy(async () => (await import("../withdrawal/withdrawal-notice")).WithdrawalNotice);
const HoldUps = lazy(async () => (await import("../alignment/hold-ups")).HoldUps);

type SessionRoute = Extract<Route, { page: "session" }>;

interface TranscriptProps {
  route: SessionRoute;
  standing: Standing;
  place: ReadingPlace;
  window: MessageWindow;
}

function Transcript({ route, standing, place, window }: TranscriptProps): JSX.Element {
  const { session } = standing;
  const { scroller } = place;
  const opening = useApp().opening.value;
  const incidents = useIncidents(session.id);
  const briefs = useBriefs(session);
  const outline = useMemo(() => briefs && outlineOf(briefs, incidents), [briefs, incidents]);
  const [asModel, setAsModel] = useState(false);
  const [sidePanel, setSidePanel] = useState(false);
  const [targetId, setTargetId] = useState(route.messageId);
  const [find, setFind] = useState(route.query ? { text: route.query, asked: 0 } : undefined);
  const sought = useMemo(() => find && matcherOf(parseSearch(find.text, 0).terms), [find?.text]);
  const seen = useMemo(() => (asModel && briefs ? modelSees(briefs, session) : undefined), [asModel, briefs, session]);
  useMatches(scroller, sought, targetId);
  useLayoutEffect(() => {
    setTargetId(route.messageId);
    if (route.messageId) setAsModel(false);
    if (route.query) setFind({ text: route.query, asked: 0 });
  }, [route]);
  useEffect(() => void (document.title = `${titleOf(session)} · Keptlog`), [titleOf(session)]);

  function show(id: string): void {
    setAsModel(false);
    setTargetId(id);
    place.goTo({ id });
  }
  function toEnd(end: "first" | "last"): void {
    setTargetId(undefined);
    place.goTo(end === "first" && seen?.from ? seen.from : end);
  }
  function toNext(kinds: string[], direction: 1 | -1): void {
    const inView = window.messages.some(({ message }) => message.id === targetId);
    const here = briefs?.find(({ id }) => id === (inView ? targetId : place.topId()));
    const items = outline?.filter(({ kind }) => kinds.includes(kind)) ?? [];
    const ordered = direction > 0 ? items : items.toReversed();
    const next = ordered.find((item) => here && direction * byPosition(item, here) > 0) ?? ordered[0];
    if (next) show(next.id);
  }
  function toggleModelView(): void {
    setAsModel(!asModel);
    toEnd("last");
  }
  const openFind = (): void => setFind({ text: find?.text ?? "", asked: (find?.asked ?? 0) + 1 });
  useKeys({
    Home: () => toEnd("first"),
    End: () => toEnd("last"),
    g: () => toEnd("first"),
    G: () => toEnd("last"),
    e: () => toNext(["failure", "retry"], 1),
    E: () => toNext(["failure", "retry"], -1),
    j: () => toNext(["prompt"], 1),
    k: () => toNext(["prompt"], -1),
    f: openFind,
    m: toggleModelView,
  });
  useLayoutEffect(() => {
    // Opening a call at the end must not scroll it away.
    const hold = ({ target }: Event): void =>
      void (target instanceof Element && target.closest("summary") && place.hold());
    scroller.current?.addEventListener("click", hold);
  }, []);

  const messages = window.messages.filter(({ message }) => seen?.has(message) ?? true);
  return (
    <div class="session">
      <div class="reading">
        <SessionHeader standing={standing}>
          <button
            type="button"
            aria-pressed={asModel}
            title="Show only what the model still sees"
            onClick={toggleModelView}
          >
            Model's view
          </button>
          <IconButton icon="search" label="Find" onClick={openFind} />
          <ExportButton label="Export the session" ids={() => [session.id]} />
          <DeleteButton standing={standing} />
          <button type="button" class="side-toggle" aria-pressed={sidePanel} onClick={() => setSidePanel(!sidePanel)}>
            Outline and memory
          </button>
        </SessionHeader>
        {find && (
          <FindBar
            session={session}
            {...find}
            currentId={targetId}
            onText={(text) => setFind({ ...find, text })}
            onGo={show}
            onClose={() => {
              setFind(undefined);
              scroller.current?.focus();
            }}
          />
        )}
        <div class="stack notices">
          {(session.withdrawing ?? session.withdrawal) && <WithdrawalNotice standing={standing} />}
          {!opening && <HoldUps standing={standing} />}
          {session.unrecordable && <Notice tone="warn">This session cannot be recorded: {session.unrecordable}</Notice>}
          {window.lost && (
            <Notice tone="warn">That message is not in this session's record, so this is its end.</Notice>
          )}
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
        <section class="transcript" aria-label="Transcript" tabIndex={0} ref={scroller}>
          <div>
            {!window.earlier && !!session.forgotten && (
              <p class="divider">{plural(session.forgotten, "earlier message")} deleted from this browser</p>
            )}
            {window.earlier && !seen?.from && <p class="divider">Earlier messages…</p>}
            <Messages
              standing={standing}
              messages={messages}
              incidents={incidents}
              briefs={briefs}
              asModel={asModel}
              targetId={targetId}
              sought={sought}
            />
            {window.later && <p class="divider">Later messages…</p>}
            {window.messages.length === 0 && !session.unrecordable && (
              <p class="empty">
                {session.unreadSince
                  ? "Waiting to read this session from the engine."
                  : "Nothing has been said in this session yet."}
              </p>
            )}
          </div>
        </section>
        {!place.following && (window.later || session.busyOn) && (
          <button type="button" class="to-end" onClick={() => toEnd("last")}>
            <Icon name="down" /> Jump to the end
          </button>
        )}
      </div>
      <div class={sidePanel ? "side open" : "side"}>
        <section class="outline" aria-label="Outline">
          <h3 class="pad">Outline</h3>
          <Outline
            id={session.id}
            items={outline}
            onPick={({ id }) => {
              setSidePanel(false);
              if (id === route.messageId) show(id);
            }}
          />
        </section>
        <div class="stack pad memory">
          <h3>Memory</h3>
          {!opening && <AlignmentPanel standing={standing} />}
        </div>
      </div>
    </div>
  );
}

export function SessionView({ route }: { route: SessionRoute }): JSX.Element | null {
  const standing = useStanding(route.sessionId);
  // Read beside the standing, and not after it, so that the messages are in the first render.
  const place = useReadingPlace(route.sessionId, route.messageId, route, !!standing);
  if (standing && place.window)
    return <Transcript route={route} standing={standing} place={place} window={place.window} />;
  return standing === null ? <NotRecorded id={route.sessionId} /> : null;
}

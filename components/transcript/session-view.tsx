import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { DeliveryStatus } from "../../lib/delivery/model/explain-state";
import { DEPTH_NAMES, DEPTHS } from "../../lib/format/depth";
import { plural } from "../../lib/format/plural";
import { agentWith } from "../../lib/sources/agents";
import { byPosition } from "../../lib/transcript/ids";
import { modelContextOf } from "../../lib/transcript/model-context";
import { outlineOf } from "../../lib/transcript/outline";
import { type Session, titleOf } from "../../lib/transcript/session";
import { useApp } from "../../lib/view/app";
import { useKeys } from "../../lib/view/keys";
import { type Route, sessionLink } from "../../lib/view/routes";
import { useDeliveryStatus } from "../../lib/view/status";
import { useWindowEvents } from "../../lib/view/window-events";
import { MemoryBar } from "../alignment/memory-bar";
import { IconButton } from "../ui/buttons";
import { Icon } from "../ui/icon";
import { lazy } from "../ui/lazy";
import { Notice } from "../ui/notice";
import { Segments } from "../ui/segments";
import { chooseDepth, depth } from "./depth";
import { FindBar } from "./find-bar";
import { Messages } from "./messages";
import { NotRecorded } from "./not-recorded";
import { SessionHeader } from "./session-header";
import type { SearchTarget } from "./use-match-highlights";
import type { MessageWindow } from "./use-message-window";
import { type ReadingPlace, useReadingPlace } from "./use-reading-place";
import { useForkPoint, useIncidents, useMessageOutlines } from "./use-transcript";
import "./session.css";
import "./code.css";
import "./markdown.css";
import "./transcript.css";

const WithdrawalNotice = lazy(async () => (await import("../withdrawal/withdrawal-notice")).WithdrawalNotice);
const DeliveryNotices = lazy(async () => (await import("../alignment/delivery-notices")).DeliveryNotices);

const Outline = lazy(async () => (await import("./outline")).Outline);
const CommitsDialog = lazy(async () => (await import("./commits-dialog")).CommitsDialog);
const FilesDialog = lazy(async () => (await import("./files-dialog")).FilesDialog);

type SessionRoute = Extract<Route, { page: "session" }>;

interface TranscriptProps {
  route: SessionRoute;
  deliveryStatus: DeliveryStatus;
  place: ReadingPlace;
  window: MessageWindow;
}

function whyEmpty(session: Session, asModel: boolean): string {
  const { agent } = agentWith(session.format);
  if (session.unreadSince) return `Waiting to read this session from ${agent}.`;
  if (asModel) return "Nothing of this session is given to the model.";
  return session.parentId && !session.busyOn
    ? `${agent} has written no messages of this subagent. Only its usage may be known.`
    : "Nothing has been said in this session yet.";
}

function Transcript({ route, deliveryStatus, place, window }: TranscriptProps): JSX.Element {
  const { session } = deliveryStatus;
  const { scroller } = place;
  const opening = useApp().opening.value;
  const incidents = useIncidents(session.id);
  const outlines = useMessageOutlines(session);
  const outline = useMemo(() => outlines && outlineOf(outlines, incidents), [outlines, incidents]);
  const [asModel, setAsModel] = useState(false);
  const [sidePanel, setSidePanel] = useState(false);
  const [targetId, setTargetId] = useState(route.messageId);
  const [find, setFind] = useState(route.query ? { text: route.query, asked: 0 } : undefined);
  const [searchTarget, setSearchTarget] = useState<SearchTarget>();
  const [dialog, setDialog] = useState<"files" | "commits">();
  const fork = useForkPoint(session);
  const context = useMemo(
    () => (asModel && outlines ? modelContextOf(outlines, session) : undefined),
    [asModel, outlines, session],
  );
  useLayoutEffect(() => place.narrowTo(context), [JSON.stringify(context)]);
  const hereId = place.following ? undefined : place.here();
  const here = useMemo(() => outlines?.find(({ id }) => id === hereId), [outlines, hereId]);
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
    place.goTo(end);
  }
  function toNext(kinds: string[], direction: 1 | -1): void {
    const fromId = place.here();
    const from = outlines?.find(({ id }) => id === fromId);
    const items = outline?.filter(({ kind }) => kinds.includes(kind)) ?? [];
    const ordered = direction > 0 ? items : items.toReversed();
    const next = ordered.find((item) => from && direction * byPosition(item, from) > 0);
    if (next) show(next.id);
  }
  function toggleModelView(): void {
    setAsModel(!asModel);
    toEnd("last");
  }
  /** Reload and Back then show the same find. It is no navigation, so the view stays where it is. */
  const keepFindInAddress = (text: string): void =>
    history.replaceState(history.state, "", sessionLink(session.id, route.messageId, text));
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
    d: () => chooseDepth(DEPTHS[DEPTHS.indexOf(depth.value) + 1] ?? DEPTHS[0]),
    c: () => setDialog("files"),
  });
  useWindowEvents(["click"], ({ target, detail }) => {
    if (!(target instanceof Element)) return;
    // Expanding a call at the end of the session must not scroll it out of view.
    if (target.closest(".transcript summary")) place.hold();
    // After a mouse click in a list, the arrow keys should scroll the transcript and not move within the list.
    if (detail > 0 && target.closest("a.item")) scroller.current?.focus({ preventScroll: true });
  });
  useLayoutEffect(() => {
    if (document.activeElement?.matches("a.item:not(:focus-visible)")) scroller.current?.focus({ preventScroll: true });
  }, []);

  const { messages } = window;
  const further = (label: string, at: number): JSX.Element => (
    <p class="divider">
      <button type="button" class="quiet" onClick={() => place.goTo({ id: messages.at(at)?.message.id ?? "" })}>
        {label}
      </button>
    </p>
  );
  return (
    <div class="session" data-session={session.id}>
      <div class="reading">
        <SessionHeader deliveryStatus={deliveryStatus} fork={fork}>
          <Segments
            label="Depth"
            options={DEPTHS}
            value={depth.value}
            nameOf={(offered) => DEPTH_NAMES[offered].name}
            titleOf={(offered) => DEPTH_NAMES[offered].meaning}
            onChange={chooseDepth}
          />
          <button
            type="button"
            class="quiet"
            aria-pressed={asModel}
            title="Show only what the model still sees"
            onClick={toggleModelView}
          >
            Model's view
          </button>
          <button
            type="button"
            class="quiet"
            title="The files that it changed, with their diffs"
            onClick={() => setDialog("files")}
          >
            Files
          </button>
          <button type="button" class="quiet" title="The git commits that it made" onClick={() => setDialog("commits")}>
            Commits
          </button>
          <span class="grow" />
          <IconButton icon="search" label="Find" onClick={openFind} />
          <span class="side-toggle">
            <IconButton icon="list" label="Outline" pressed={sidePanel} onClick={() => setSidePanel(!sidePanel)} />
          </span>
        </SessionHeader>
        <MemoryBar deliveryStatus={deliveryStatus} />
        {find && (
          <FindBar
            session={session}
            {...find}
            scroller={scroller}
            here={() => messages.find(({ message }) => message.id === place.here())?.message}
            jumps={place.jumps}
            resumes={find.asked === 0 && place.isRestored}
            targetId={targetId}
            target={messages.find(({ message }) => message.id === targetId)}
            onSearchTarget={setSearchTarget}
            onText={(text) => {
              setFind({ ...find, text });
              keepFindInAddress(text);
            }}
            onGo={show}
            onClose={() => {
              setFind(undefined);
              keepFindInAddress("");
              setSearchTarget(undefined);
              scroller.current?.focus();
            }}
          />
        )}
        <div class="stack notices">
          {(session.withdrawing ?? session.withdrawal) && <WithdrawalNotice deliveryStatus={deliveryStatus} />}
          {!opening && <DeliveryNotices deliveryStatus={deliveryStatus} />}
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
            {window.earlier && further("Earlier messages…", 0)}
            <Messages
              deliveryStatus={deliveryStatus}
              window={window}
              fork={fork}
              incidents={incidents}
              outlines={outlines}
              targetId={targetId}
              searchTarget={searchTarget}
            />
            {window.later && further("Later messages…", -1)}
            {window.messages.length === 0 && !session.unrecordable && (
              <p class="empty">{whyEmpty(session, !!window.context)}</p>
            )}
          </div>
        </section>
        {!place.following && (window.later || session.busyOn) && (
          <button type="button" class="to-end" onClick={() => toEnd("last")}>
            <Icon name="down" /> Jump to the end
          </button>
        )}
      </div>
      {dialog === "files" && <FilesDialog session={session} onClose={() => setDialog(undefined)} />}
      {dialog === "commits" && <CommitsDialog session={session} onClose={() => setDialog(undefined)} />}
      <section class={sidePanel ? "side outline open" : "side outline"} aria-label="Outline">
        <div class="row pad">
          <h3 class="grow">Outline</h3>
          <span class="side-toggle">
            <IconButton icon="close" label="Close the outline" onClick={() => setSidePanel(false)} />
          </span>
        </div>
        {outline && !opening && (
          <Outline
            id={session.id}
            items={outline}
            here={here}
            onPick={({ id }) => {
              setSidePanel(false);
              if (id === route.messageId) show(id);
            }}
          />
        )}
      </section>
    </div>
  );
}

export function SessionView({ route }: { route: SessionRoute }): JSX.Element | null {
  const deliveryStatus = useDeliveryStatus(route.sessionId);
  // Loaded in parallel with the delivery status, so that the messages are in the first render.
  const place = useReadingPlace(route.sessionId, route.messageId, route, !!deliveryStatus);
  if (deliveryStatus && place.window)
    return <Transcript route={route} deliveryStatus={deliveryStatus} place={place} window={place.window} />;
  return deliveryStatus === null ? <NotRecorded id={route.sessionId} /> : null;
}

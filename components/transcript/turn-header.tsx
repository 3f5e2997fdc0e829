import type { JSX } from "preact";
import { clock, dateTime, dollars, duration } from "../../lib/format/units";
import type { SessionId } from "../../lib/transcript/ids";
import type { Turn } from "../../lib/transcript/turns";
import { ExportButton } from "../data/export-button";
import { useMarkdownOf } from "../data/use-markdown-export";
import { CopyButton } from "../ui/buttons";
import { lazy } from "../ui/lazy";
import { depth } from "./depth";
import { StateTag } from "./state-tag";

const TurnEstimate = lazy(async () => (await import("../usage/turn-estimate")).TurnEstimate);

interface TurnHeaderProps {
  id: SessionId;
  turn: Turn;
  isPrivate: boolean;
  reason: string;
}

export function TurnHeader({ id, turn, isPrivate, reason }: TurnHeaderProps): JSX.Element {
  const { number, began, durationMs, cost, idsWithoutCost, models, state, orders } = turn;
  const markdownOf = useMarkdownOf();
  const facts = [
    models.join(", "),
    durationMs !== undefined && duration(durationMs),
    cost > 0 && idsWithoutCost.length === 0 && dollars(cost),
  ];
  return (
    <header class="row">
      <strong class="tag">{number === 0 ? "Start" : `Turn ${number ?? ""}`}</strong>
      <time class="dim" title={dateTime(began)}>
        {clock(began)}
      </time>
      <span class="clip dim">
        {facts.filter(Boolean).join(" · ")}
        {idsWithoutCost.length > 0 && <TurnEstimate id={id} turn={turn} />}
      </span>
      <span class="row grow actions">
        <CopyButton label="Copy the turn" text={() => markdownOf({ ids: [id], depth: depth.value, orders })} />
        <ExportButton label="Export the turn" ids={() => [id]} depth={depth.value} orders={orders} />
      </span>
      <StateTag state={state} isPrivate={isPrivate} reason={reason} />
    </header>
  );
}

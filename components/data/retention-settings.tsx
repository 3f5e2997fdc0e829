import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { chooseToPrune, hasLimits, lastActive, type RetentionLimits, sumCounts } from "../../lib/data/model/retention";
import { plural } from "../../lib/format/plural";
import { bytes, number } from "../../lib/format/units";
import { LABELS } from "../../lib/settings/labels";
import { patchSettings, type Settings } from "../../lib/settings/settings";
import { recordedCount } from "../../lib/transcript/counts";
import { titleOf } from "../../lib/transcript/session";
import { useAction } from "../../lib/view/action";
import { sessionLink } from "../../lib/view/routes";
import { useSessions } from "../../lib/view/sessions";
import { useTypedFields } from "../../lib/view/stored-state";
import { useSettings } from "../../lib/view/use-settings";
import { ActionButton } from "../ui/buttons";
import { Field, Form } from "../ui/fields";
import { Notice, Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { Unsaved } from "../ui/unsaved";

const LISTED = 200;

function Preview({ limits, onSave }: { limits: RetentionLimits; onSave: () => Promise<void> }): JSX.Element | null {
  const sessions = useSessions({ whole: true });
  if (!sessions) return null;
  const families = chooseToPrune(sessions, limits, Date.now());
  const counts = sumCounts(families.flat());
  const subagents = families.flat().length - families.length;
  return (
    <Notice tone={families.length > 0 ? "warn" : "info"} live>
      {families.length === 0 ? (
        <p>No session would go now.</p>
      ) : (
        <>
          <p>
            {plural(families.length, "session")} would go now
            {subagents > 0 && `, with ${plural(subagents, "subagent")}`}: {plural(recordedCount(counts), "message")},
            about {bytes(counts.bytes)}.
            {counts.local > 0 && ` ${plural(counts.local, "message is", "messages are")} only here, and not in memory.`}
          </p>
          <ul class="plain choices" aria-label="Sessions that would go">
            {families.slice(0, LISTED).map((family) => (
              <li key={family[0].id} class="row">
                <PageLink class="grow clip" page="sessions" hash={sessionLink(family[0].id)}>
                  {titleOf(family[0])}
                </PageLink>
                <span class="dim">{new Date(lastActive(family)).toLocaleDateString()}</span>
              </li>
            ))}
            {families.length > LISTED && <li>and {number(families.length - LISTED)} older ones</li>}
          </ul>
        </>
      )}
      <div class="row wrap">
        <ActionButton class={families.length > 0 ? "danger" : "primary"} work={onSave}>
          {families.length > 0 ? `Save limits and remove ${plural(families.length, "session")}` : "Save limits"}
        </ActionButton>
      </div>
    </Notice>
  );
}

export function RetentionSettings({ stored }: { stored: Settings }): JSX.Element {
  const [settings, saveSettings] = useSettings(stored);
  const action = useAction();
  const [typed, setTyped] = useTypedFields("retention");
  const [previewed, setPreviewed] = useState<RetentionLimits>();
  const [saved, setSaved] = useState(false);
  const shown = (key: keyof RetentionLimits): string => typed[key] ?? String(settings[key] || "");

  const read = (key: keyof RetentionLimits): number =>
    patchSettings(settings, { [key]: Number(shown(key).replace(/\s|,(?=\d{3}\b)/g, "")) })[key];

  async function save(limits: RetentionLimits): Promise<void> {
    await saveSettings(limits);
    setTyped({});
    setPreviewed(undefined);
    setSaved(true);
  }

  function onInput(key: keyof RetentionLimits, value: string): void {
    setTyped({ ...typed, [key]: value });
    setPreviewed(undefined);
    setSaved(false);
  }

  return (
    <Form
      action={action}
      work={async () => setPreviewed({ keepDays: read("keepDays"), keepSessions: read("keepSessions") })}
    >
      <h3>Retention</h3>
      <p class="dim">
        {hasLimits(settings) ? "The limits are applied every hour." : "With no limits, everything is kept."} A session
        that is starred or has pending messages always stays, and so does what is on the memory server.
      </p>
      <div class="columns">
        {(["keepDays", "keepSessions"] as const).map((key) => (
          <Field
            key={key}
            label={LABELS[key]}
            value={shown(key)}
            placeholder="No limit"
            onInput={(value) => onInput(key, value)}
          />
        ))}
      </div>
      <div class="row wrap">
        <button type="submit">Preview limits</button>
        {Object.keys(typed).length > 0 && (
          <Unsaved
            onDiscard={() => {
              setTyped({});
              setPreviewed(undefined);
            }}
          />
        )}
        <Outcome action={action} done={saved && !previewed ? "Saved" : undefined} />
      </div>
      {previewed && <Preview limits={previewed} onSave={() => save(previewed)} />}
    </Form>
  );
}

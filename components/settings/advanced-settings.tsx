import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LABELS } from "../../lib/settings/labels";
import { defaultSettings, type Settings, type SettingsPatch } from "../../lib/settings/settings";
import { useAction } from "../../lib/view/action";
import { useTypedFields } from "../../lib/view/stored-state";
import { useSettings } from "../../lib/view/use-settings";
import { ActionButton } from "../ui/buttons";
import { Field, Form } from "../ui/fields";
import { Outcome } from "../ui/notice";
import { Unsaved } from "../ui/unsaved";

export function AdvancedSettings({ stored }: { stored: Settings }): JSX.Element {
  const [settings, saveSettings] = useSettings(stored);
  const save = useAction();
  const [typed, setTyped] = useTypedFields("timing");
  const [hadDraft] = useState(Object.keys(typed).length > 0);
  const store = (patch: SettingsPatch): Promise<void> => saveSettings(patch).then(() => setTyped({}));
  const field = (key: string, label: string, current: number): JSX.Element => (
    <Field
      key={key}
      label={label}
      value={typed[key] ?? String(current)}
      onInput={(value) => setTyped({ ...typed, [key]: value })}
    />
  );

  function submit(): Promise<void> {
    const { logLimit, commitTokens, ...seconds } = typed;
    const delays = Object.entries(seconds).map(([key, text = ""]) => [
      key,
      Math.round(Number(text.trim().replace(/\s*s$/, "")) * 1000),
    ]);
    const count = (text: string | undefined, current: number): number =>
      text === undefined ? current : Number(text.replace(/[\s,_]/g, ""));
    return store({
      delays: Object.fromEntries(delays),
      logLimit: count(logLimit, settings.logLimit),
      commitTokens: count(commitTokens, settings.commitTokens),
    });
  }

  const { delays, logLimit, commitTokens } = defaultSettings();
  return (
    <details open={hadDraft}>
      <summary>Timing, commits and log size</summary>
      <Form action={save} work={submit}>
        <div class="columns">
          {Object.entries(settings.delays).map(([key, ms]) =>
            field(key, `${Reflect.get(LABELS, key)} (seconds)`, ms / 1000),
          )}
          {field("commitTokens", LABELS.commitTokens, settings.commitTokens)}
          {field("logLimit", LABELS.logLimit, settings.logLimit)}
        </div>
        <div class="row wrap">
          <button type="submit" aria-busy={save.busy}>
            Save timing
          </button>
          <ActionButton action={save} work={() => store({ delays, logLimit, commitTokens })}>
            Restore defaults
          </ActionButton>
          {Object.keys(typed).length > 0 && <Unsaved onDiscard={() => setTyped({})} />}
          <Outcome action={save} done={Object.keys(typed).length === 0 ? "Saved" : undefined} />
        </div>
      </Form>
    </details>
  );
}

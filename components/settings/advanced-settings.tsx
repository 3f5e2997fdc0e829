import type { JSX } from "preact";
import { useState } from "preact/hooks";
import {
  type Delays,
  defaultSettings,
  patchSettings,
  type Settings,
  type SettingsPatch,
} from "../../lib/settings/settings";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { ActionButton } from "../ui/buttons";
import { Field, Form } from "../ui/fields";
import { Outcome } from "../ui/notice";

const LABELS: Record<keyof Delays, string> = {
  idleMs: "Flush an idle session after",
  settleMs: "A finished message settles after",
  interruptedMs: "A silent answer is interrupted after",
  catchUpMs: "Check both servers every",
  silenceMs: "Replace a silent stream after",
  requestMs: "Give up on a request after",
  resendWaitMs: "Wait before sending again for",
  retryMs: "First retry after",
  retryMaxMs: "Longest pause between retries",
  extractionMs: "First ask about extraction after",
  auditMs: "Audit recent sessions every",
};

export function AdvancedSettings({ settings }: { settings: Settings }): JSX.Element {
  const commands = useCommands();
  const save = useAction();
  const [typed, setTyped] = useState<Record<string, string>>({});
  const store = (patch: SettingsPatch): Promise<void> => commands.saveSettings(patch).then(() => setTyped({}));
  const field = (key: string, label: string, stored: number): JSX.Element => (
    <Field
      key={key}
      label={label}
      value={typed[key] ?? String(stored)}
      onInput={(value) => setTyped({ ...typed, [key]: value })}
    />
  );

  function submit(): Promise<void> {
    const { logLimit, ...seconds } = typed;
    const delays = Object.entries(seconds).map(([key, text]) => {
      const ms = Math.round(Number(text.trim().replace(/\s*s$/, "") || Number.NaN) * 1000);
      try {
        patchSettings(settings, { delays: { [key]: ms } });
      } catch {
        throw new Error(`“${Reflect.get(LABELS, key)}” must be a number of seconds from 0.05 to 604800.`);
      }
      return [key, ms];
    });
    const rows = logLimit === undefined ? settings.logLimit : Number(logLimit.replace(/[\s,_]/g, ""));
    return store({ delays: Object.fromEntries(delays), logLimit: rows });
  }

  const { delays, logLimit } = defaultSettings();
  return (
    <details>
      <summary>Timing and log size</summary>
      <Form onSubmit={() => save.run(submit)}>
        <div class="columns">
          {Object.entries(settings.delays).map(([key, ms]) =>
            field(key, `${Reflect.get(LABELS, key)} (seconds)`, ms / 1000),
          )}
          {field("logLimit", "Log rows kept", settings.logLimit)}
        </div>
        <div class="row wrap">
          <button type="submit" aria-busy={save.busy}>
            Save timing
          </button>
          <ActionButton action={save} work={() => store({ delays, logLimit })}>
            Restore defaults
          </ActionButton>
          <Outcome action={save} done={Object.keys(typed).length === 0 ? "Saved" : undefined} />
        </div>
      </Form>
    </details>
  );
}

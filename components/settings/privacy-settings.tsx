import type { JSX } from "preact";
import * as v from "valibot";
import { LABELS } from "../../lib/settings/labels";
import { ListDraftSchema, linesOf, textOfDraft } from "../../lib/settings/list-draft";
import type { Config, SettingsPatch } from "../../lib/settings/settings";
import { useAction } from "../../lib/view/action";
import { useTabState } from "../../lib/view/stored-state";
import { useSettings } from "../../lib/view/use-settings";
import { AllOnServer } from "../other-writers/all-on-server";
import { PluginSettings } from "../other-writers/plugin-settings";
import { Check, Field, Form } from "../ui/fields";
import { Notice, Outcome } from "../ui/notice";
import { SaveRow } from "../ui/save-row";
import { AlreadySent } from "./already-sent";
import { ProjectRules } from "./project-rules";
import { TryMasking } from "./try-masking";
import { useProjects } from "./use-projects";
import { WrapperSettings } from "./wrapper-settings";

type Listed = "localProjects" | "chosenProjects" | "maskPatterns";

const DraftSchema = v.partial(
  v.object({
    localProjects: ListDraftSchema,
    chosenProjects: ListDraftSchema,
    maskPatterns: ListDraftSchema,
    onlyChosen: v.boolean(),
  }),
);

export function PrivacySettings({ config }: { config: Config }): JSX.Element {
  const { brokenRules = [] } = config;
  const [settings, saveSettings] = useSettings(config.settings);
  const toggle = useAction();
  const save = useAction();
  const known = useProjects();
  const [typed, setTyped] = useTabState("privacy rules", DraftSchema, {});
  const textOf = (list: Listed): string => textOfDraft(typed[list], settings[list]);
  const edit = (list: Listed) => (text: string) => setTyped({ ...typed, [list]: { text, base: settings[list] } });
  const onlyChosen = typed.onlyChosen ?? settings.onlyChosen;
  const isEdited = Object.values(typed).some((value) => value !== undefined);
  const set = (patch: SettingsPatch): void => toggle.run(() => saveSettings(patch));

  async function submit(): Promise<void> {
    await saveSettings({
      maskPatterns: linesOf(textOf("maskPatterns")),
      localProjects: linesOf(textOf("localProjects")),
      chosenProjects: linesOf(textOf("chosenProjects")),
      onlyChosen,
    });
    setTyped((now) => (now === typed ? {} : now));
  }

  return (
    <>
      {brokenRules.map(({ rule, problem }) => (
        <Notice key={rule} tone="error" live>
          <p class="break">
            Delivery is paused until you correct or remove <code>{rule}</code>, which {problem}.
          </p>
        </Notice>
      ))}
      <AllOnServer config={config} />
      <div class="columns">
        <div>
          <h3>Sent to memory</h3>
          <ul>
            <li>Your prompts and the agent's answers</li>
            <li>Tool calls, with input, status and output</li>
            <li>All with keys, tokens and passwords masked</li>
          </ul>
        </div>
        <div>
          <h3>Stays in this browser</h3>
          <ul>
            <li>Reasoning, attachments and recalled context</li>
            <li>
              Anything between <code>{"<private>"}</code> tags
            </li>
            <li>Subagents, and sessions from before install</li>
            <li>Copied history, and what programs write in your place</li>
          </ul>
        </div>
      </div>
      <details>
        <summary>These rules do not bind OpenViking's own plugin</summary>
        <div class="stack">
          <PluginSettings />
        </div>
      </details>
      <Check checked={settings.paused} onChange={(paused) => set({ paused })}>
        {LABELS.paused}, also of what is already queued
      </Check>
      <Check checked={settings.sendToolOutput} onChange={(sendToolOutput) => set({ sendToolOutput })}>
        {LABELS.sendToolOutput}
      </Check>
      <Check checked={settings.sendSubagents} onChange={(sendSubagents) => set({ sendSubagents })}>
        {LABELS.sendSubagents}
      </Check>
      <Outcome action={toggle} />
      <Form action={save} work={submit}>
        <div class="columns">
          <div class="stack">
            <ProjectRules kind="local" text={textOf("localProjects")} onInput={edit("localProjects")} known={known} />
            <Check
              checked={onlyChosen}
              onChange={(checked) =>
                setTyped({ ...typed, onlyChosen: checked === settings.onlyChosen ? undefined : checked })
              }
            >
              {LABELS.onlyChosen}
            </Check>
            {onlyChosen && (
              <ProjectRules
                kind="chosen"
                text={textOf("chosenProjects")}
                onInput={edit("chosenProjects")}
                known={known}
              />
            )}
            {onlyChosen && linesOf(textOf("chosenProjects")).length === 0 && (
              <p class="warn">With none chosen, nothing is sent.</p>
            )}
          </div>
          <div class="stack">
            <Field
              rows={3}
              label={`${LABELS.maskPatterns}: one regular expression a line`}
              value={textOf("maskPatterns")}
              placeholder="/ACME-\d{6}/i"
              onInput={edit("maskPatterns")}
            />
            <TryMasking patterns={linesOf(textOf("maskPatterns"))} />
          </div>
        </div>
        <SaveRow label="Save privacy rules" action={save} isEdited={isEdited} onDiscard={() => setTyped({})} />
      </Form>
      <WrapperSettings wrappers={settings.wrappers} />
      {known && <AlreadySent known={known} />}
    </>
  );
}

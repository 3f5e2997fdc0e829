import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Settings, SettingsPatch } from "../../lib/settings/settings";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useProjects } from "../../lib/view/status";
import { Check, Field, Form } from "../ui/fields";
import { Outcome } from "../ui/notice";

const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function PrivacySettings({ settings }: { settings: Settings }): JSX.Element {
  const commands = useCommands();
  const toggle = useAction();
  const save = useAction();
  const projects =
    useProjects()
      ?.map((project) => project.directory)
      .filter(Boolean) ?? [];
  const [patterns, setPatterns] = useState<string>();
  const [folders, setFolders] = useState<string>();
  const patternsText = patterns ?? settings.maskPatterns.join("\n");
  const foldersText = folders ?? settings.localProjects.join("\n");
  const set = (patch: SettingsPatch): void => toggle.run(() => commands.saveSettings(patch));

  async function submit(): Promise<void> {
    await commands.saveSettings({ maskPatterns: linesOf(patternsText), localProjects: linesOf(foldersText) });
    setPatterns(undefined);
    setFolders(undefined);
  }

  return (
    <>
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
          </ul>
        </div>
      </div>
      <Check checked={settings.paused} onChange={(paused) => set({ paused })}>
        Pause delivery, also of what is already queued
      </Check>
      <Check checked={settings.sendToolOutput} onChange={(sendToolOutput) => set({ sendToolOutput })}>
        Send tool output
      </Check>
      <Check checked={settings.sendSubagents} onChange={(sendSubagents) => set({ sendSubagents })}>
        Send subagents' sessions
      </Check>
      <Outcome action={toggle} />
      <Form onSubmit={() => save.run(submit)}>
        <div class="columns">
          <Field
            rows={3}
            label="Projects kept local: one folder a line"
            value={foldersText}
            placeholder="/home/you/client-work"
            onInput={setFolders}
          />
          <Field
            rows={3}
            label="Also mask: one regular expression a line"
            value={patternsText}
            placeholder="ACME-\d{6}"
            onInput={setPatterns}
          />
        </div>
        <div class="row wrap">
          <button type="submit" class={(patterns ?? folders) === undefined ? "" : "primary"} aria-busy={save.busy}>
            Save privacy rules
          </button>
          {projects.length > 0 && (
            <select
              aria-label="Add a recorded project"
              value=""
              onChange={(event) => setFolders([...linesOf(foldersText), event.currentTarget.value].join("\n"))}
            >
              <option value="" disabled>
                Add a recorded project…
              </option>
              {projects.map((directory) => (
                <option key={directory} value={directory}>
                  {directory}
                </option>
              ))}
            </select>
          )}
          <Outcome action={save} done={(patterns ?? folders) === undefined ? "Saved" : undefined} />
        </div>
      </Form>
    </>
  );
}

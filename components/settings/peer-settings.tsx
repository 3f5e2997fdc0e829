// The name under which the memory server files each project's memories.

import type { JSX } from "preact";
import { peerOf } from "../../lib/delivery/model/peer";
import { MEMORY_SERVER } from "../../lib/destinations/registry";
import { LABELS } from "../../lib/settings/labels";
import { useAction } from "../../lib/view/action";
import { useTypedFields } from "../../lib/view/stored-state";
import { useSettings } from "../../lib/view/use-settings";
import { Field, Form } from "../ui/fields";
import { Notice } from "../ui/notice";
import { SaveRow } from "../ui/save-row";
import { useProjects } from "./use-projects";

/**
 * A remote's address is converted to the plugin's name for it. A name that would lose letters is left unchanged, so
 * that saving rejects it.
 */
const nameFrom = (typed: string): string =>
  /[:/]/.test(typed) || /^[ -~]*$/.test(typed) ? MEMORY_SERVER.peerFromInput(typed) || typed.trim() : typed.trim();

export function PeerSettings(): JSX.Element | null {
  const save = useAction();
  const known = useProjects();
  const [settings, saveSettings] = useSettings(known?.config.settings);
  const [typed, setTyped] = useTypedFields("project names");
  if (!known?.projects.some(({ directory }) => directory)) return null;
  const config = { ...known.config, settings };
  const { peers } = settings;
  const unset = { ...config, settings: { ...settings, peers: [] } };
  const rows = known.projects.flatMap(({ directory, sessions: [session] }) =>
    directory && session ? { directory, name: peerOf(session, config), given: peerOf(session, unset) } : [],
  );
  const ownOf = (directory: string): string | undefined =>
    peers.find(({ project, name }) => project === directory && /\w/.test(name))?.name;
  // Projects to which the user gave the same name are meant to share it, so only other collisions get a warning.
  const mixed = rows.filter(
    (row) =>
      row.name &&
      rows.some(
        (other) => other !== row && other.name === row.name && !(ownOf(row.directory) && ownOf(other.directory)),
      ),
  );

  async function submit(): Promise<void> {
    const changed = Object.entries(typed).map(([project, text = ""]) => ({ project, name: nameFrom(text) }));
    await saveSettings({
      peers: [...peers.filter(({ project }) => !Object.hasOwn(typed, project)), ...changed.filter(({ name }) => name)],
    });
    setTyped({});
  }

  return (
    <>
      {mixed.length > 0 && (
        <Notice tone="warn">
          <p class="break">
            These projects get the same name in memory as another, so their memories mix:{" "}
            {mixed.map(({ directory }) => directory).join(", ")}. Give each its own below, and in the plugin.
          </p>
        </Notice>
      )}
      <details open={mixed.length > 0}>
        <summary>{LABELS.peers}</summary>
        <Form action={save} work={submit}>
          <p class="dim">
            The plugin's recall ranks a project's own memories first, and names a repository after its{" "}
            <code>origin</code>, which only the companion can tell Keptlog. Paste what{" "}
            <code>git remote get-url origin</code> prints, or a name that you gave the plugin. It holds for messages
            sent from now on.
          </p>
          <div class="stack choices break">
            {rows.map(({ directory, given }) => (
              <Field
                key={directory}
                label={directory}
                value={typed[directory] ?? ownOf(directory) ?? ""}
                placeholder={given ?? "none: not in a repository"}
                onInput={(text) => setTyped({ ...typed, [directory]: text })}
              />
            ))}
          </div>
          <SaveRow
            label="Save project names"
            action={save}
            isEdited={Object.keys(typed).length > 0}
            onDiscard={() => setTyped({})}
          />
        </Form>
      </details>
    </>
  );
}

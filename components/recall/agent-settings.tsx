// The switch for all that agents are given, and the projects that they may read beyond their own.

import type { JSX } from "preact";
import * as v from "valibot";
import { LABELS } from "../../lib/settings/labels";
import { ListDraftSchema, linesOf, textOfDraft } from "../../lib/settings/list-draft";
import type { Settings } from "../../lib/settings/settings";
import { useAction } from "../../lib/view/action";
import { pageLink } from "../../lib/view/routes";
import { useTabState } from "../../lib/view/stored-state";
import { useSettings } from "../../lib/view/use-settings";
import { ProjectRules } from "../settings/project-rules";
import { useProjects } from "../settings/use-projects";
import { Check, Form } from "../ui/fields";
import { Command, Outcome } from "../ui/notice";
import { PageLink } from "../ui/page-link";
import { SaveRow } from "../ui/save-row";

const DraftSchema = v.object({ projects: v.optional(ListDraftSchema) });

export function AgentSettings({ stored }: { stored: Settings }): JSX.Element {
  const [{ answersAgents, sharedProjects }, saveSettings] = useSettings(stored);
  const [toggle, save] = [useAction(), useAction()];
  const [{ projects: draft }, setDraft] = useTabState("shared projects", DraftSchema, {});
  const known = useProjects();
  const text = textOfDraft(draft, sharedProjects);

  async function submit(): Promise<void> {
    await saveSettings({ sharedProjects: linesOf(text) });
    setDraft((now) => (now.projects === draft ? {} : now));
  }

  return (
    <>
      <Check checked={!!answersAgents} onChange={(on) => toggle.run(() => saveSettings({ answersAgents: on }))}>
        {LABELS.answersAgents}
      </Check>
      <Outcome action={toggle} />
      <p class="dim">
        What an agent reads goes to its model's provider. It is masked, and never from a private, taken-back or deleted
        session.{" "}
        <PageLink page="sessions" hash={pageLink("logs", "code:recall")}>
          See what agents asked
        </PageLink>
      </p>
      <p>
        Each agent needs Keptlog's hook and MCP server. To add them, run <Command text="keptlog setup --agents" />
      </p>
      {answersAgents && (
        <Form action={save} work={submit}>
          <ProjectRules
            kind="shared"
            text={text}
            known={known}
            onInput={(typed) => setDraft({ projects: { text: typed, base: sharedProjects } })}
          />
          <SaveRow label="Save shared projects" action={save} isEdited={!!draft} onDiscard={() => setDraft({})} />
        </Form>
      )}
    </>
  );
}

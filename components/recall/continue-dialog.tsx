// Gives the command that starts an agent with a session's brief, and shows that brief.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import { AGENT_NAMES } from "../../lib/search/query";
import { agentWith } from "../../lib/sources/agents";
import type { Session } from "../../lib/transcript/session";
import { useCommands } from "../../lib/view/app";
import { Dialog } from "../ui/dialog";
import { Command, Notice } from "../ui/notice";
import { Segments } from "../ui/segments";
import "./recall.css";

export function ContinueDialog({ session, onClose }: { session: Session; onClose: () => void }): JSX.Element {
  const commands = useCommands();
  const own = agentWith(session.format).agent;
  const [agent, setAgent] = useState(AGENT_NAMES.findLast((name) => name !== own) ?? own);
  const [ready, setReady] = useState<{ agent: string; command?: string; brief?: string; error?: string }>();
  useEffect(() => {
    let isWanted = true;
    commands.continueSession(session.id, agent).then(
      (continuation) => isWanted && setReady({ agent, ...continuation }),
      (error: unknown) => isWanted && setReady({ agent, error: errorMessage(error) }),
    );
    return () => void (isWanted = false);
  }, [commands, session.id, agent]);
  return (
    <Dialog title="Continue in another agent" onClose={onClose}>
      {ready?.error ? (
        <Notice tone="warn" live>
          <p>{ready.error}</p>
        </Notice>
      ) : (
        <div class="stack continue" aria-busy={ready?.agent !== agent}>
          <Segments label="Agent" options={AGENT_NAMES} value={agent} nameOf={(name) => name} onChange={setAgent} />
          <p>Run this in a terminal within a day:</p>
          {ready?.agent === agent && ready.command ? (
            <Command text={ready.command} />
          ) : (
            <p class="dim">Writing the brief…</p>
          )}
          <p>{agent} is given this brief, which goes to its model's provider:</p>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <section class="verbatim brief" aria-label="The brief" tabIndex={0}>
            {ready?.brief}
          </section>
        </div>
      )}
    </Dialog>
  );
}

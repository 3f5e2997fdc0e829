import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { CompanionStatus } from "../../lib/connection/companion-status";
import { day } from "../../lib/format/units";
import { FILE_BASED_AGENT_NAMES } from "../../lib/sources/agents";
import { COMPANION_FILE } from "../../lib/sources/jsonl/companion-protocol";
import { sourceOf } from "../../lib/sources/registry";
import { companionProblem } from "../../lib/status/companion";
import { useApp } from "../../lib/view/app";
import { download } from "../../lib/view/download";
import { ActionButton } from "../ui/buttons";
import { Command, Notice } from "../ui/notice";
import { PageLink } from "../ui/page-link";

const LOOK_MS = 2000;

export const ImportLink = (): JSX.Element => (
  <PageLink page="sessions" hash="#/import">
    import their folders
  </PageLink>
);

/** Firefox does not download a link to one of the extension's own files. */
const saveCompanion = async (): Promise<void> =>
  download(COMPANION_FILE, await (await fetch(`/${COMPANION_FILE}`)).blob());

export function InstallCompanion(): JSX.Element {
  const { extensionId } = useApp();
  // A shell would interpret the braces of a Firefox id.
  const id = extensionId.startsWith("{") ? `"${extensionId}"` : extensionId;
  return (
    <>
      <div class="row wrap">
        <ActionButton work={saveCompanion}>Download the companion</ActionButton>
        <span>Then run this in the folder that you saved it to. It needs Node 20.19 or later.</span>
      </div>
      <Command text={`node ${COMPANION_FILE} install ${id}`} />
      <p class="dim">
        If you have the <code>keptlog</code> command, <code>keptlog setup</code> does the same.
      </p>
    </>
  );
}

function Running({ status }: { status: CompanionStatus }): JSX.Element {
  const { version, folders = [], liveFrom = 0 } = status;
  return (
    <Notice tone="ok" live>
      <p>
        The companion {version} is running. What was said before you set it up, on {day(liveFrom)}, is kept here, and is
        not sent unless you ask.
      </p>
      {folders.map(({ format, folder, label, exists }) => (
        <p key={folder} class="break">
          {label ?? sourceOf(format).agent}: <code>{folder}</code>
          {!exists && " does not exist yet"}
        </p>
      ))}
    </Notice>
  );
}

function CompanionProblemNotice({ status }: { status: CompanionStatus }): JSX.Element | null {
  const problem = companionProblem(status);
  if (!problem) return null;
  return (
    <Notice tone={problem.level === "info" ? "info" : "warn"} live>
      <p class="break">{problem.sentence}</p>
      {status.problem === "absent" && (
        <p>
          A browser from Flatpak, and Chromium from Snap, cannot start it. There, turn it off and <ImportLink />.
        </p>
      )}
    </Notice>
  );
}

/** `section` is the part of the settings that it is in. */
export function CompanionSwitch({
  status,
  section,
}: {
  status: CompanionStatus | undefined;
  section: string;
}): JSX.Element {
  const { commands, allowCompanion, restart } = useApp();
  async function toggle(): Promise<void> {
    if (!(await allowCompanion(!status)) && !status) throw new Error("The browser did not allow it.");
    await commands.wake();
  }
  return (
    <>
      {status?.problem === "restart" && (
        <ActionButton class="primary" work={() => restart(section)}>
          Restart Keptlog
        </ActionButton>
      )}
      <ActionButton work={toggle}>{status ? "Turn the companion off" : "Turn the companion on"}</ActionButton>
    </>
  );
}

export function CompanionSettings({ status }: { status: CompanionStatus | undefined }): JSX.Element {
  const { commands } = useApp();
  const [isUp, isDown] = [status?.state === "ok", status?.state === "down"];
  const isCurrent = isUp && !status?.isOutdated;
  // Polls, because the user is installing it in a terminal and looks here to see whether that worked.
  useEffect(() => {
    const timer = isDown ? setInterval(() => void commands.wake().catch(console.error), LOOK_MS) : undefined;
    return () => clearInterval(timer);
  }, [commands, isDown]);

  return (
    <div class="stack" data-companion={status?.problem ?? status?.state ?? "off"}>
      <p class="dim">
        {FILE_BASED_AGENT_NAMES} write files, which a browser cannot follow. You can <ImportLink /> with nothing
        installed. To record them as they work, add the companion: a small program that reads their transcripts, keeps a
        backup, and opens no network port.
      </p>
      {!isCurrent && <InstallCompanion />}
      {status && isUp && <Running status={status} />}
      {status && <CompanionProblemNotice status={status} />}
      <div class="row wrap">
        <CompanionSwitch section="companion" status={status} />
      </div>
      <details>
        <summary>Other folders and browsers, and removing it</summary>
        <div class="stack">
          <p class="dim">
            It follows the agents' own variables, such as CODEX_HOME, as they stand when you install it. For another
            browser built on Chromium, add <code>--profile</code> and its user data folder.
          </p>
          {isCurrent && <InstallCompanion />}
          <p>This removes it. What has been recorded stays.</p>
          <Command text={`node ${COMPANION_FILE} uninstall`} />
        </div>
      </details>
    </div>
  );
}

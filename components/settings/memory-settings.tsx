import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ConnectionTestResult } from "../../lib/connection/health";
import { plural } from "../../lib/format/plural";
import { dateTime } from "../../lib/format/units";
import type { MemoryLogin } from "../../lib/service/commands/types";
import { isLoopback, parseAddress } from "../../lib/settings/address";
import { describeConnection } from "../../lib/settings/connections";
import { DEFAULT_MEMORY, lastConnection } from "../../lib/settings/settings";
import { memoryAdvice } from "../../lib/status/memory-advice";
import type { Overview } from "../../lib/status/overview";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Check, Field, Form } from "../ui/fields";
import { AdviceNotice, Command, Notice, Outcome } from "../ui/notice";
import { useAccess, useStoredSecrets } from "./use-logins";
import { useProjects } from "./use-projects";

const NEW_LOGIN: MemoryLogin = { url: DEFAULT_MEMORY, account: "", user: "" };

type Tested = ConnectionTestResult & { url: string };

function Finding({
  tested,
  overview: {
    config: { connection },
    memory,
  },
}: {
  tested?: Tested;
  overview: Overview;
}): JSX.Element | null {
  if (tested?.ok)
    return (
      <Notice tone="ok" live>
        Found OpenViking {tested.version} at {new URL(tested.url).host}.
      </Notice>
    );
  if (tested) {
    const missing = tested.problem === "unreachable";
    return (
      <AdviceNotice tone={missing ? "warn" : "error"} advice={memoryAdvice(tested)}>
        {missing && isLoopback(tested.url) && (
          <p>
            Not installed yet? <Command text="pip install openviking" />
          </p>
        )}
        {tested.problem === "auth" && <p class="dim">{tested.detail}</p>}
      </AdviceNotice>
    );
  }
  if (!connection) return null;
  if (memory.problem) return <AdviceNotice tone="error" advice={memoryAdvice({ ...memory, url: connection.url })} />;
  return (
    <Notice tone={memory.state === "ok" ? "ok" : "info"} live>
      {memory.state === "ok"
        ? `Connected to OpenViking ${memory.version} at ${describeConnection(connection)}.`
        : "Connecting…"}
    </Notice>
  );
}

function Waiting(): JSX.Element {
  const projects = useProjects()?.projects.filter((project) => project.pending > 0);
  if (!projects?.length) return <p class="dim">No messages are pending yet.</p>;
  return (
    <ul class="plain choices" aria-label="Pending messages by project">
      {projects.map(({ directory, pending }) => (
        <li key={directory} class="break">
          {plural(pending, "pending message")} in <code>{directory || "an unknown project"}</code>
        </li>
      ))}
    </ul>
  );
}

export function MemorySettings({ overview }: { overview: Overview }): JSX.Element {
  const { connection } = overview.config;
  const sendFrom = lastConnection(overview.config)?.sendFrom;
  const commands = useCommands();
  const access = useAccess();
  const action = useAction();
  const secrets = useStoredSecrets(action.done);
  const [edited, setEdited] = useState<MemoryLogin>();
  const [tested, setTested] = useState<Tested>();
  const [fromNow, setFromNow] = useState(false);
  const [asking, setAsking] = useState<"history" | { user: string }>();
  const login: MemoryLogin =
    edited ?? (connection ? { url: connection.url, account: connection.account, user: connection.user } : NEW_LOGIN);
  const change = (patch: Partial<MemoryLogin>): void => {
    setEdited({ ...login, ...patch });
    setTested(undefined);
  };

  // Until a server is connected, the page tests the default address and shows the result.
  const untouched = !connection && !edited;
  useEffect(() => {
    if (!untouched) return;
    let wanted = true;
    commands
      .testMemory(NEW_LOGIN)
      .then((probe) => wanted && setTested({ ...probe, url: NEW_LOGIN.url }), console.error);
    return () => {
      wanted = false;
      setTested(undefined);
    };
  }, [commands, untouched]);

  async function test(): Promise<void> {
    await access([login.url]);
    setTested({ ...(await commands.testMemory(login)), url: parseAddress(login.url) });
  }

  async function connect(history?: "all" | "from-now"): Promise<void> {
    await access([login.url]);
    const result = await commands.connectMemory(login, history);
    setAsking(result.outcome === "ask" ? result : undefined);
    setTested(result.outcome === "failed" ? { ...result, ok: false, url: parseAddress(login.url) } : undefined);
    if (result.outcome !== "connected") return;
    setEdited(undefined);
    setFromNow(false);
  }

  return (
    <>
      <Form onSubmit={() => action.run(() => connect(fromNow ? "from-now" : undefined))}>
        <div class="row wrap fields">
          <Field
            wide
            label="Memory server address"
            value={login.url}
            placeholder="127.0.0.1:1933"
            onInput={(url) => change({ url })}
          />
          <Field
            label="Key"
            type="password"
            value={login.key ?? ""}
            placeholder={
              login.key === undefined && secrets.memoryKey && login.url === connection?.url ? "stored" : "none"
            }
            onInput={(key) => change({ key })}
          />
          <ActionButton action={action} work={test}>
            Test
          </ActionButton>
        </div>
        <details open={!!(connection?.account || connection?.user)}>
          <summary class="dim">For a server in trusted mode</summary>
          <div class="row wrap">
            <Field label="Account" value={login.account} onInput={(account) => change({ account })} />
            <Field label="User" value={login.user} onInput={(user) => change({ user })} />
          </div>
        </details>
        <Finding tested={tested} overview={overview} />
        {!connection && (
          <>
            <Waiting />
            <Check checked={fromNow} onChange={setFromNow}>
              From now on only: keep what is already recorded local
            </Check>
          </>
        )}
        {!!sendFrom && (
          <div class="row wrap">
            <p>As you chose, what was said before {dateTime(sendFrom)} stays local.</p>
            {connection && (
              <button type="button" onClick={() => setAsking("history")}>
                Change…
              </button>
            )}
          </div>
        )}
        <p class="dim">
          Nothing is sent until you connect. The server passes transcripts to its own model provider to extract
          memories.
        </p>
        <div class="row wrap">
          <button type="submit" class={connection && !edited ? "" : "primary"} aria-busy={action.busy}>
            Connect memory server
          </button>
          {connection && (
            <ActionButton action={action} work={() => commands.disconnectMemory()}>
              Disconnect
            </ActionButton>
          )}
          <Outcome action={action} />
        </div>
      </Form>
      {asking === "history" && (
        <Dialog small title="Send history too?" onClose={() => setAsking(undefined)}>
          <p>
            All that was recorded since install becomes pending, unless another rule keeps it local. Sending it costs
            model calls on the server.
          </p>
          <div class="row wrap">
            <ActionButton work={() => connect("all")}>Send history too</ActionButton>
          </div>
        </Dialog>
      )}
      {typeof asking === "object" && (
        <Dialog small title="Send history again?" onClose={() => setAsking(undefined)}>
          <p>
            This is another server or user ({asking.user}). What was committed before is not proven there. Sending it
            again costs model calls on that server; messages that it already holds are not doubled.
          </p>
          <div class="row wrap">
            <ActionButton class="primary" work={() => connect("from-now")}>
              From now on only
            </ActionButton>
            <ActionButton work={() => connect("all")}>Send history too</ActionButton>
          </div>
        </Dialog>
      )}
    </>
  );
}

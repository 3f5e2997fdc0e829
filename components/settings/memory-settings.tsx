import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import * as v from "valibot";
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
import { useTabState } from "../../lib/view/stored-state";
import { ActionButton } from "../ui/buttons";
import { Dialog } from "../ui/dialog";
import { Check, Field, Form } from "../ui/fields";
import { AdviceNotice, Command, Notice, Outcome } from "../ui/notice";
import { Unsaved } from "../ui/unsaved";
import { secretPlaceholder, useAccess, useStoredSecrets } from "./use-logins";
import { useMemoryTest } from "./use-memory-test";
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

/** It leaves out the key. */
const StoredLoginSchema = v.optional(v.object({ url: v.string(), account: v.string(), user: v.string() }));

export function MemorySettings({ overview }: { overview: Overview }): JSX.Element {
  const { connection } = overview.config;
  const { memory } = overview;
  const last = lastConnection(overview.config);
  const sendFrom = last?.sendFrom;
  const commands = useCommands();
  const access = useAccess();
  const action = useAction();
  const secrets = useStoredSecrets(action.done);
  const [edited, setEdited] = useTabState<MemoryLogin | undefined>("memory address", StoredLoginSchema, undefined);
  // Until a server has been connected, the page tests the default address.
  const [test, setTest] = useMemoryTest(last ? undefined : { login: NEW_LOGIN });
  const tested = test?.result && { ...test.result, url: test.login.url };
  const [fromNow, setFromNow] = useState(false);
  const [asking, setAsking] = useState<"history" | { user: string }>();
  const login: MemoryLogin = edited ?? (last ? { url: last.url, account: last.account, user: last.user } : NEW_LOGIN);
  const change = (patch: Partial<MemoryLogin>): void => {
    setEdited({ ...login, ...patch });
    setTest(undefined);
  };

  // A test's result gives way to the connection's own status as soon as that changes.
  useEffect(() => (connection ? setTest(undefined) : undefined), [!connection, memory.state, memory.problem]);

  const parsed = (): MemoryLogin => ({ ...login, url: parseAddress(login.url) });

  async function runTest(): Promise<void> {
    await access([login.url]);
    setTest({ login: parsed(), result: await commands.testMemory(login) });
  }

  async function connect(history?: "all" | "from-now"): Promise<void> {
    await access([login.url]);
    const result = await commands.connectMemory(login, history);
    setAsking(result.outcome === "ask" ? result : undefined);
    setTest(result.outcome === "failed" ? { login: parsed(), result: { ...result, ok: false } } : undefined);
    if (result.outcome !== "connected") return;
    setEdited((now) => (now === edited ? undefined : now));
    setFromNow(false);
  }

  return (
    <>
      <Form action={action} work={() => connect(fromNow ? "from-now" : undefined)}>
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
            placeholder={login.key === undefined ? secretPlaceholder(login.url, [secrets.memoryKeyUrl]) : "none"}
            onInput={(key) => change({ key })}
          />
          <ActionButton action={action} work={runTest}>
            Test
          </ActionButton>
        </div>
        <details open={!!(last?.account || last?.user)}>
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
              From now on only: do not send what is already recorded
            </Check>
          </>
        )}
        {!!sendFrom && (
          <div class="row wrap">
            <p>As you chose, what was said before {dateTime(sendFrom)} is not sent.</p>
            {connection && (
              <button type="button" onClick={() => setAsking("history")}>
                Change…
              </button>
            )}
          </div>
        )}
        <p class="dim">
          {!connection && "Nothing is sent until you connect. "}
          The server passes transcripts to its own model provider to extract memories.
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
          {!connection && secrets.memoryKeyUrl && (
            <ActionButton action={action} work={() => commands.forgetMemoryKey()}>
              Remove the stored key
            </ActionButton>
          )}
          {connection && edited && (
            <Unsaved
              onDiscard={() => {
                setEdited(undefined);
                setTest(undefined);
              }}
            />
          )}
          <Outcome action={action} />
        </div>
      </Form>
      {asking === "history" && (
        <Dialog small title="Send history too?" onClose={() => setAsking(undefined)}>
          <p>
            All that was recorded since install becomes pending, unless another rule keeps it here. Sending it costs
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

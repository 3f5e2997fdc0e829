import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { EngineStatus, Probe } from "../../lib/connection/health";
import { engineAdvice } from "../../lib/log/cures";
import type { Overview } from "../../lib/log/verdict";
import type { EngineLogin } from "../../lib/service/commands";
import { parseAddress } from "../../lib/settings/address";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useAccess, useStoredSecrets } from "../../lib/view/logins";
import { ActionButton, IconButton } from "../ui/buttons";
import { Field, Form } from "../ui/fields";
import { AdviceNotice, Notice, Outcome } from "../ui/notice";

interface Row extends EngineLogin {
  key: number;
  tested?: Probe;
}

function Finding({ row: { url, tested }, status }: { row: Row; status?: EngineStatus }): JSX.Element | null {
  if (tested?.ok)
    return (
      <Notice tone="ok" live>
        Found OpenCode {tested.version}.
      </Notice>
    );
  if (tested) return <AdviceNotice tone="error" advice={engineAdvice(parseAddress(url), tested.problem)} />;
  if (status?.state === "ok")
    return (
      <Notice tone="ok" live>
        Recording from OpenCode {status.version}.
      </Notice>
    );
  if (status?.problem)
    return (
      <AdviceNotice
        tone={status.problem === "unreachable" ? "warn" : "error"}
        advice={engineAdvice(status.url, status.problem)}
      />
    );
  return status ? (
    <Notice tone="info" live>
      Connecting…
    </Notice>
  ) : null;
}

export function EngineSettings({ overview: { config, engines } }: { overview: Overview }): JSX.Element {
  const commands = useCommands();
  const access = useAccess();
  const save = useAction();
  const secrets = useStoredSecrets(save.done);
  const [edited, setRows] = useState<Row[]>();
  const rows: Row[] = edited ?? config.settings.engines.map((engine, key) => ({ ...engine, key }));
  const change = (row: Row, patch: Partial<Row>): void =>
    setRows((now = rows) =>
      now.map((other) => (other.key === row.key ? { ...other, tested: undefined, ...patch } : other)),
    );
  const login = ({ url, username, password }: Row): EngineLogin => ({ url, username, password });

  async function test(row: Row): Promise<void> {
    await access([row.url]);
    change(row, { url: row.url, tested: await commands.testEngine(login(row)) });
  }

  async function submit(): Promise<void> {
    await access(rows.map((row) => row.url));
    await commands.saveEngines(rows.map(login));
    setRows(undefined);
  }

  return (
    <Form onSubmit={() => save.run(submit)}>
      <p class="dim">
        Keptlog only reads the engine, and records every session that is active from now on. Reading a session makes the
        engine load that project's plugins.
      </p>
      {rows.map((row, i) => (
        <fieldset key={row.key} class="stack" aria-label={`Engine ${i + 1}`}>
          <div class="row wrap fields">
            <Field
              wide
              label="Engine address"
              value={row.url}
              placeholder="127.0.0.1:4096"
              onInput={(url) => change(row, { url })}
            />
            <Field
              label="User name"
              value={row.username}
              placeholder="opencode"
              onInput={(username) => change(row, { username })}
            />
            <Field
              label="Password"
              type="password"
              value={row.password ?? ""}
              placeholder={row.password === undefined && secrets.passwords.includes(row.url) ? "stored" : "none"}
              onInput={(password) => change(row, { password })}
            />
            <ActionButton work={() => test(row)}>Test</ActionButton>
            {rows.length > 1 && (
              <IconButton
                icon="trash"
                label={`Remove engine ${i + 1}`}
                onClick={() => setRows(rows.filter((other) => other !== row))}
              />
            )}
          </div>
          <Finding row={row} status={engines.find((status) => status.url === row.url)} />
        </fieldset>
      ))}
      <div class="row wrap">
        <button type="submit" class={edited ? "primary" : ""} aria-busy={save.busy}>
          Save engines
        </button>
        <button type="button" onClick={() => setRows([...rows, { url: "", username: "", key: Date.now() }])}>
          Add an engine
        </button>
        <Outcome action={save} done={edited ? undefined : "Saved"} />
      </div>
    </Form>
  );
}

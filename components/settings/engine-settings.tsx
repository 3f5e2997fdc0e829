import type { JSX } from "preact";
import * as v from "valibot";
import type { ConnectionTestResult } from "../../lib/connection/health";
import type { EngineLogin } from "../../lib/service/commands/types";
import { parseAddress } from "../../lib/settings/address";
import { LABELS } from "../../lib/settings/labels";
import { sourceOf } from "../../lib/sources/registry";
import { engineAdvice, untestedNote } from "../../lib/status/engines";
import type { Overview } from "../../lib/status/overview";
import { isSameJson } from "../../lib/transcript/hash";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { useTabState } from "../../lib/view/stored-state";
import { ActionButton, IconButton } from "../ui/buttons";
import { Field, Form } from "../ui/fields";
import { AdviceNotice, Notice, Outcome } from "../ui/notice";
import { Unsaved } from "../ui/unsaved";
import { secretPlaceholder, useAccess, useStoredSecrets } from "./use-logins";

interface Row extends EngineLogin {
  key: string;
  /** A test's result is shown only until the engine's status changes from `status`. */
  tested?: { result: ConnectionTestResult; status: string };
}

/** Unsaved rows, and the addresses that were saved when they were typed. */
interface Draft {
  rows: Row[];
  savedUrls: string[];
}

/** It leaves out the password. */
const StoredDraftSchema = v.optional(
  v.object({
    rows: v.array(
      v.object({ key: v.string(), url: v.string(), username: v.string(), savedUrl: v.optional(v.string()) }),
    ),
    savedUrls: v.array(v.string()),
  }),
);

function Working({ said, engine }: { said: string; engine: { version?: string; format?: string } }): JSX.Element {
  return (
    <Notice tone="ok" live>
      {said} OpenCode {engine.version}. {untestedNote(engine)}
    </Notice>
  );
}

function statusOf(url: string, { engines, unused }: Overview): string {
  const status = [...engines, ...unused].find((engine) => engine.url === url);
  return `${status?.state} ${status?.problem}`;
}

function Finding({ row, overview }: { row: Row; overview: Overview }): JSX.Element | null {
  const { url } = row;
  const tested = row.tested?.status === statusOf(url, overview) ? row.tested.result : undefined;
  if (tested?.ok) return <Working said="Found" engine={tested} />;
  if (tested) return <AdviceNotice tone="error" advice={engineAdvice({ ...tested, url: parseAddress(url) })} />;
  const unused = overview.unused.find((engine) => engine.url === url);
  if (unused)
    return (
      <p class="dim">{sourceOf(unused.format).server?.name} is not running here, and is recorded whenever it is.</p>
    );
  const status = overview.engines.find((engine) => engine.url === url);
  if (status?.state === "ok") return <Working said="Recording from" engine={status} />;
  if (status?.problem)
    return <AdviceNotice tone={status.problem === "unreachable" ? "warn" : "error"} advice={engineAdvice(status)} />;
  return status ? (
    <Notice tone="info" live>
      Connecting…
    </Notice>
  ) : null;
}

export function EngineSettings({ overview }: { overview: Overview }): JSX.Element {
  const { config, engines } = overview;
  const commands = useCommands();
  const access = useAccess();
  const save = useAction();
  const secrets = useStoredSecrets([save.done, ...engines.map(({ url, state }) => url + state)].join());
  const saved: Row[] = config.settings.engines.map((engine) => ({ ...engine, key: engine.url, savedUrl: engine.url }));
  const [draft, setDraft] = useTabState<Draft | undefined>("engine addresses", StoredDraftSchema, undefined);
  // An engine that was paired meanwhile joins the draft, or saving that would remove it.
  const rowsOf = (from: Draft | undefined): Row[] | undefined =>
    from && [...from.rows, ...saved.filter(({ url }) => !from.savedUrls.includes(url))];
  const edited = rowsOf(draft);
  const rows = edited ?? saved;
  const edit = (next: (rows: Row[]) => Row[]): void =>
    setDraft((now) => ({ savedUrls: saved.map(({ url }) => url), rows: next(rowsOf(now) ?? saved) }));
  const change = (row: Row, patch: Partial<Row>): void =>
    edit((now) => now.map((other) => (other.key === row.key ? { ...other, tested: undefined, ...patch } : other)));
  const login = ({ url, username, password, savedUrl }: Row): EngineLogin => ({ url, username, password, savedUrl });

  async function test(row: Row): Promise<void> {
    await access([row.url]);
    const tested = { result: await commands.testEngine(login(row)), status: statusOf(row.url, overview) };
    // What was typed during the test stays, and the result is not about that.
    edit((now) => now.map((other) => (isSameJson(login(other), login(row)) ? { ...other, tested } : other)));
  }

  async function submit(): Promise<void> {
    await access(rows.map((row) => row.url));
    await commands.saveEngines(rows.map(login));
    setDraft((now) => (now === draft ? undefined : now));
  }

  return (
    <Form action={save} work={submit}>
      <p class="dim">
        Keptlog only reads from OpenCode, and records every session that is active from now on. Reading a session makes
        OpenCode 1 load that project's plugins.
      </p>
      {rows.map((row, i) => (
        <fieldset key={row.key} class="stack" aria-label={`OpenCode ${i + 1}`}>
          <div class="row wrap fields">
            <Field
              wide
              label={LABELS.engines}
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
              placeholder={row.password === undefined ? secretPlaceholder(row.url, secrets.passwords) : "none"}
              onInput={(password) => change(row, { password })}
            />
            <ActionButton work={() => test(row)}>Test</ActionButton>
            {rows.length > 1 && (
              <IconButton
                icon="trash"
                label={`Remove address ${i + 1}`}
                onClick={() => edit((now) => now.filter(({ key }) => key !== row.key))}
              />
            )}
          </div>
          <Finding row={row} overview={overview} />
        </fieldset>
      ))}
      <div class="row wrap">
        <button type="submit" class={edited ? "primary" : ""} aria-busy={save.busy}>
          Save addresses
        </button>
        <button
          type="button"
          onClick={() => edit((now) => [...now, { url: "", username: "", key: crypto.randomUUID() }])}
        >
          Add an address
        </button>
        {edited && !isSameJson(edited.map(login), saved.map(login)) && (
          <Unsaved onDiscard={() => setDraft(undefined)} />
        )}
        <Outcome action={save} done={edited ? undefined : "Saved"} />
      </div>
    </Form>
  );
}

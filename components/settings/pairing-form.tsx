import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { parsePairingLink } from "../../lib/settings/address";
import { LABELS } from "../../lib/settings/labels";
import type { Overview } from "../../lib/status/overview";
import { useAction } from "../../lib/view/action";
import { useCommands } from "../../lib/view/app";
import { Check, Field, Form } from "../ui/fields";
import { Command, Notice, Outcome } from "../ui/notice";
import { useAccess } from "./use-logins";

export function PairingForm({ overview: { config, unpaired } }: { overview: Overview }): JSX.Element {
  const commands = useCommands();
  const access = useAccess();
  const pairing = useAction();
  const toggle = useAction();
  const [link, setLink] = useState("");
  const { noticeUnpaired } = config.settings;

  async function submit(): Promise<void> {
    if (pairing.done && !link) return;
    await access([parsePairingLink(link).url]);
    await commands.pair(link);
    setLink("");
  }

  return (
    <Form action={pairing} work={submit}>
      {unpaired.map(({ url }) => (
        <Notice key={url} tone="warn" live>
          OpenCode 2 is running at {new URL(url).host}, and is not recorded until you pair it.
        </Notice>
      ))}
      <p>
        To pair OpenCode 2, run <Command text="opencode pair" /> and paste the link that it prints. Do not open the
        link: it works once.
      </p>
      <div class="row wrap fields">
        <Field
          wide
          label="Pairing link"
          value={link}
          placeholder="http://127.0.0.1:49374/auth/connect/…"
          onInput={setLink}
        />
        <button type="submit" class={unpaired.length > 0 || link ? "primary" : ""} aria-busy={pairing.busy}>
          Pair
        </button>
      </div>
      <Outcome action={pairing} done={link ? undefined : "Paired"} />
      {(unpaired.length > 0 || !noticeUnpaired) && (
        <Check
          checked={noticeUnpaired}
          onChange={(on) => toggle.run(() => commands.saveSettings({ noticeUnpaired: on }))}
        >
          {LABELS.noticeUnpaired}
        </Check>
      )}
      <Outcome action={toggle} />
    </Form>
  );
}

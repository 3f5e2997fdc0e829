import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useApp } from "../../lib/view/app";
import { Notice } from "../ui/notice";
import { PageLink } from "../ui/page-link";

/** With `brief`, the remedy is left to the settings page. */
export function TemporaryInstall({ brief }: { brief?: boolean }): JSX.Element | null {
  const { isTemporary } = useApp();
  const [temporary, setTemporary] = useState(false);
  useEffect(() => void isTemporary().then(setTemporary, console.error), [isTemporary]);
  if (!temporary) return null;
  if (brief)
    return (
      <p class="warn">
        Temporary install: Firefox may erase its data at quit. <PageLink page="options">Keep it</PageLink>
      </p>
    );
  return (
    <Notice tone="warn">
      <p>
        <strong>This install is temporary.</strong> Firefox removes it when it quits, and may erase everything that it
        has recorded. <a href="#data">Back up</a> before you quit.
      </p>
      <p>
        For a lasting install, use Firefox ESR or Developer Edition: set <code>xpinstall.signatures.required</code> to
        false in <code>about:config</code>, and install the Firefox package from <code>about:addons</code>. Any other
        Firefox needs the package signed, with <code>web-ext sign --channel unlisted</code>.
      </p>
    </Notice>
  );
}

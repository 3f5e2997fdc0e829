// Shows the settings that turn off capture in OpenViking's plugins and keep their recall. Each plugin reads one of the
// two files.
import type { JSX } from "preact";
import { Command } from "../ui/notice";

const SHARED =
  '"plugin": {"autoCapture": false, "autoCommitOnCompact": false, "recallCompress": "off", "recallDedupTurns": 0}';

export function PluginSettings(): JSX.Element {
  return (
    <>
      <p>
        To turn off the plugin's capture, run <code>keptlog setup</code>, or add this to{" "}
        <code>~/.openviking/ovcli.conf</code>:
      </p>
      <Command text={SHARED} />
      <p>
        For OpenCode, also put this in <code>~/.config/opencode/openviking-config.json</code>:
      </p>
      <Command text={'{"autoCapture": false}'} />
      <p>
        Even then, the plugin's recall sends each prompt to the memory server as a query, unmasked, and from private
        projects too. Only removing the plugin stops that. Keptlog can then do the recall, under your rules.
      </p>
    </>
  );
}

import { Fragment, type JSX } from "preact";
import { Dialog } from "../ui/dialog";

const KEYS: [string[], string][] = [
  [["/"], "Search all sessions, or filter the log"],
  [["f"], "Find in this session. Enter goes to the next match, and Shift+Enter back"],
  [["Home", "g"], "First message"],
  [["End", "G"], "Last message, and follow it"],
  [["e", "E"], "Next and previous error"],
  [["j", "k"], "Next and previous prompt"],
  [["d"], "Conversation, tool calls or everything"],
  [["c"], "The files that the session changed"],
  [["m"], "Only what the model still sees"],
  [["p"], "Pause the log"],
  [["↑", "↓"], "Move within a list"],
  [["?"], "This list"],
];

export function KeyList({ onClose }: { onClose: () => void }): JSX.Element {
  return (
    <Dialog small title="Keys" onClose={onClose}>
      <dl class="keys">
        {KEYS.map(([keys, action]) => (
          <Fragment key={action}>
            <dt class="row">
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{action}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}

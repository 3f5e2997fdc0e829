import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import { useCommands } from "../../lib/view/app";
import { Field } from "../ui/fields";
import { Icon } from "../ui/icon";

const AFTER_TYPING_MS = 150;

/** Shows how the patterns, saved or not, would mask a sample text. */
export function TryMasking({ patterns }: { patterns: string[] }): JSX.Element {
  const commands = useCommands();
  const [text, setText] = useState("");
  const [result, setResult] = useState<{ masked?: string; problem?: string }>({});
  useEffect(() => {
    let wanted = true;
    const ask = (): Promise<typeof result> =>
      commands.tryMasking(patterns, text).then(
        (masked) => ({ masked }),
        (error: unknown) => ({ problem: errorMessage(error) }),
      );
    const timer = setTimeout(() => void ask().then((found) => wanted && setResult(found)), AFTER_TYPING_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [commands, text, patterns.join("\n")]);
  return (
    <>
      <Field
        rows={2}
        label="Try masking on some text"
        value={text}
        placeholder="Nothing typed here is kept"
        onInput={setText}
      />
      <div role="status" class="break">
        {result.problem && (
          <p class="error">
            <Icon name="error" /> {result.problem}
          </p>
        )}
        {result.masked && text && (
          <>
            <p class="dim">{result.masked === text ? "Nothing is masked." : "It would be sent as:"}</p>
            {result.masked !== text && <pre class="tried">{result.masked}</pre>}
          </>
        )}
      </div>
    </>
  );
}

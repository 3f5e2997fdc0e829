import type { ComponentChildren, JSX } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { errorMessage } from "../../lib/connection/failure";
import { Notice } from "./notice";

export function ErrorBoundary({ children }: { children: ComponentChildren }): JSX.Element {
  const [error, reset] = useErrorBoundary(console.error);
  if (!error) return <>{children}</>;
  return (
    <Notice tone="error" live>
      <p>This could not be shown: {errorMessage(error)}</p>
      <button type="button" onClick={reset}>
        Try again
      </button>
    </Notice>
  );
}

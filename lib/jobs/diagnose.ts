import { isOutage, RequestFailure } from "../connection/failure";
import type { ConnectionTestResult, ServerProblem } from "../connection/health";
import type { JobContext } from "./context";

/** Explains why a server cannot be used. Rethrows any error that is not a `RequestFailure`. */
export async function diagnose(
  ctx: JobContext,
  url: string,
  error: unknown,
): Promise<{ problem: ServerProblem; detail: string }> {
  if (!(error instanceof RequestFailure)) throw error;
  // Without host permission, fetch fails exactly as it does when nothing listens.
  if (error.kind === "unreachable" && !(await ctx.hasHostPermission(url))) {
    return { problem: "permission", detail: `The browser does not let Keptlog reach ${new URL(url).hostname}` };
  }
  return { problem: isOutage(error.kind) ? error.kind : "failing", detail: error.message };
}

/** Runs `ask` as a connection test, and returns its result or a diagnosis of its failure. */
export async function testConnection<T>(
  ctx: JobContext,
  url: string,
  ask: () => Promise<T>,
): Promise<({ ok: true } & T) | Extract<ConnectionTestResult, { ok: false }>> {
  try {
    return { ok: true, ...(await ask()) };
  } catch (error) {
    return { ok: false, ...(await diagnose(ctx, url, error)) };
  }
}

import { isOutage, RequestFailure } from "../connection/failure";
import type { Probe, ServerProblem } from "../connection/health";
import type { Context } from "./context";

/** Says why a server cannot be used. Rethrows an error that is not a request's. */
export async function diagnose(
  ctx: Context,
  url: string,
  error: unknown,
): Promise<{ problem: ServerProblem; detail: string }> {
  if (!(error instanceof RequestFailure)) throw error;
  // Without host permission, fetch fails exactly as it does when nothing listens.
  if (error.kind === "unreachable" && !(await ctx.permitted(url))) {
    return { problem: "permission", detail: `The browser does not let Keptlog reach ${new URL(url).hostname}` };
  }
  return { problem: isOutage(error.kind) ? error.kind : "failing", detail: error.message };
}

/** A connection test. */
export async function probe<T>(
  ctx: Context,
  url: string,
  ask: () => Promise<T>,
): Promise<({ ok: true } & T) | Extract<Probe, { ok: false }>> {
  try {
    return { ok: true, ...(await ask()) };
  } catch (error) {
    return { ok: false, ...(await diagnose(ctx, url, error)) };
  }
}

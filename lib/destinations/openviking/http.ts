// Sends one request to OpenViking, and classifies its failure by what it means for delivery.

import { type FailureKind, RequestFailure } from "../../connection/failure";
import { field, textField } from "../../connection/fields";
import type { MemoryAccess } from "../destination";

/** Resolves with the whole reply. */
export type Send = (method: string, path: string, body?: object) => Promise<unknown>;

const MAX_RETRY_AFTER_MS = 3_600_000;

function kindOf(status: number, reply: unknown): FailureKind {
  const fromServer = textField(reply, "error", "code") !== undefined;
  if (status === 401 || status === 403) return "auth";
  if (status === 429 || (status === 409 && textField(reply, "error", "code") !== "ALREADY_EXISTS")) return "busy";
  if (status === 400 && textField(reply, "error", "message")?.includes("mapped to multiple fields")) return "jammed";
  if (status === 408 || status >= 500) return "failed";
  // A proxy's own 404 must never be taken to mean that the server lacks the resource.
  if (status === 404) return fromServer ? "not-found" : "wrong-server";
  return status >= 400 && (fromServer || status === 409 || status === 413) ? "rejected" : "wrong-server";
}

/** `onTime` receives the server's clock time from each response. */
export function createSend(
  { url, key, account, user, timeoutMs, fetch }: MemoryAccess,
  onTime: (time: number) => void,
): Send {
  const identity = {
    authorization: key && `Bearer ${key}`,
    "x-openviking-account": account,
    "x-openviking-user": user,
  };
  const headers = Object.fromEntries(Object.entries(identity).filter(([, value]) => value));

  return async (method, path, body) => {
    const signal = AbortSignal.timeout(timeoutMs);
    const init: RequestInit = { method, headers, signal, credentials: "omit", cache: "no-store", redirect: "error" };
    if (body)
      Object.assign(init, { body: JSON.stringify(body), headers: { ...headers, "content-type": "application/json" } });
    let res: Response;
    let reply: unknown;
    try {
      res = await fetch(url + path, init);
      reply = res.headers.get("content-type")?.includes("json") ? await res.json() : await res.text();
    } catch {
      if (signal.aborted)
        throw new RequestFailure("failed", `The memory server did not answer within ${timeoutMs / 1000} s`);
      throw new RequestFailure("unreachable", `Nothing answers at ${url}`);
    }
    onTime(Date.parse(res.headers.get("date") ?? ""));
    if (res.ok && field(reply, "status") === "ok") return reply;
    const kind = kindOf(res.status, reply);
    if (kind === "wrong-server") throw new RequestFailure(kind, `${url} answers, but is not an OpenViking server`);
    const reason = textField(reply, "error", "message") ?? res.statusText;
    const retryAfterMs = Math.min(Number(res.headers.get("retry-after")) * 1000 || 0, MAX_RETRY_AFTER_MS);
    throw new RequestFailure(kind, `The memory server answered ${res.status}: ${reason}`, res.status, retryAfterMs);
  };
}

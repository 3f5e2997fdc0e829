// OpenCode 2's pairing tokens. A link is redeemed for a token, which then works as the password and can request its
// successor.
import { RequestFailure } from "../../../connection/failure";
import { textField } from "../../../connection/fields";
import type { Pairing } from "../../http/engine";
import type { Http } from "../../http/request";

/** A token lasts 30 days. Renewing it this early lets the browser or the engine stay off for most of a month. */
const RENEW_BEFORE_MS = 25 * 86_400_000;

/** Undefined for a password. */
function expiryOf(token: string): number | undefined {
  const seconds = token.match(/^(\d{10,11})\.[\w-]{40,}$/)?.[1];
  return seconds ? Number(seconds) * 1000 : undefined;
}

/** Completes the sentence "OpenCode 2 at <address> …". */
export function whyRefused(password: string, now: number): string {
  if (!password) return "is not paired with Keptlog";
  const expiry = expiryOf(password);
  if (expiry === undefined) return "refuses the password";
  return expiry <= now
    ? "refuses a pairing that has lapsed"
    : "no longer accepts the pairing, as happens when its password changes";
}

export function createPairing(http: Http, password: string): Pairing {
  async function redeem(path: string): Promise<string> {
    const token = textField((await http.json(path)).body, "token");
    if (!token) throw new RequestFailure("wrong-server", "The link gave no token");
    return token;
  }
  const lapsesAt = expiryOf(password) ?? Number.POSITIVE_INFINITY;
  return {
    redeem,
    expiresAt: lapsesAt,
    renewAt: lapsesAt - RENEW_BEFORE_MS,
    async renew() {
      const code = textField((await http.json("/api/pair", { method: "POST" })).body, "code");
      return redeem(`/auth/connect/${encodeURIComponent(code ?? "")}`);
    },
  };
}

import { browser } from "wxt/browser";
import { hostPattern } from "../settings/address";

/** Caches its answers, because asking the browser at each reconnect would keep the background from being suspended. */
export function createHostPermissionCheck(onChange: () => void): (url: string) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>();
  for (const event of [browser.permissions.onAdded, browser.permissions.onRemoved]) {
    event.addListener(() => {
      answers.clear();
      onChange();
    });
  }
  return (url) => {
    const pattern = hostPattern(url);
    const answer = answers.get(pattern) ?? browser.permissions.contains({ origins: [pattern] });
    answers.set(pattern, answer);
    return answer;
  };
}

/** Call this directly from a click handler, before any `await`. Hosts that are already allowed cause no prompt. */
export const requestAccess = (urls: string[]): Promise<boolean> =>
  browser.permissions.request({ origins: urls.map(hostPattern) });

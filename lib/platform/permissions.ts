import { browser } from "wxt/browser";
import { hostPattern } from "../settings/address";

/** Remembers its answers, since asking at each reconnect would keep the background from sleeping. */
export function createPermitted(onChange: () => void): (url: string) => Promise<boolean> {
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

/** Call straight from a click, before any `await`. Hosts that are already allowed raise no prompt. */
export const requestAccess = (urls: string[]): Promise<boolean> =>
  browser.permissions.request({ origins: urls.map(hostPattern) });

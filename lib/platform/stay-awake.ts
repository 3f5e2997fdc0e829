// Both browsers end a background after 30 s without an extension event or call. An open stream does not count.
import { browser } from "wxt/browser";

const ALARM = "revive";
const TOUCH_MS = 20_000;

/** Returns a wrapper that keeps the background alive while its work runs, and for a moment after. */
export function createAwake(): <T>(work: () => Promise<T>) => Promise<T> {
  let running = 0;
  let worked = false;
  // Once asleep, a 30 s alarm would leave no time to sleep in.
  const pace = (periodInMinutes: number): Promise<void> => browser.alarms.create(ALARM, { periodInMinutes });
  let busy = false;
  // Alarms do not outlive a browser restart, so each start sets one.
  void pace(1);
  setInterval(() => {
    const wasBusy = busy;
    busy = running > 0 || worked;
    worked = false;
    if (busy !== wasBusy) void pace(busy ? 0.5 : 1);
    else if (busy) void browser.runtime.getPlatformInfo();
  }, TOUCH_MS);
  return async (work) => {
    running++;
    if (!busy) void pace(0.5);
    busy = true;
    try {
      return await work();
    } finally {
      running--;
      worked = true;
    }
  };
}

export const onAlarm = (listener: () => void): void => browser.alarms.onAlarm.addListener(listener);

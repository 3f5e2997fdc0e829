// Both browsers suspend a background after 30 s without an extension event or API call. An open stream does not count.
import { browser } from "wxt/browser";

const ALARM = "revive";
const PING_MS = 20_000;

/** Returns a wrapper that keeps the background alive while its work runs, and for a moment after. */
export function createKeepAwake(): <T>(work: () => Promise<T>) => Promise<T> {
  let running = 0;
  let worked = false;
  // While idle, the alarm fires every minute, because a 30 s alarm would never let the background be suspended.
  const setAlarmPeriod = (periodInMinutes: number): Promise<void> => browser.alarms.create(ALARM, { periodInMinutes });
  let busy = false;
  // Alarms do not outlive a browser restart, so each start sets one.
  void setAlarmPeriod(1);
  setInterval(() => {
    const wasBusy = busy;
    busy = running > 0 || worked;
    worked = false;
    if (busy !== wasBusy) void setAlarmPeriod(busy ? 0.5 : 1);
    else if (busy) void browser.runtime.getPlatformInfo();
  }, PING_MS);
  return async (work) => {
    running++;
    if (!busy) void setAlarmPeriod(0.5);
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

import { useEffect, useState } from "preact/hooks";
import type { ConnectionTestResult } from "../../lib/connection/health";
import type { MemoryLogin } from "../../lib/service/commands/types";
import { isLoopback } from "../../lib/settings/address";
import { useCommands } from "../../lib/view/app";
import { useWindowEvents } from "../../lib/view/window-events";

/** Each test wakes the background, so it is repeated `often` only for a while after the user has turned to the page. */
const REPEAT_MS = { often: 3000, oftenFor: 60_000, seldom: 60_000 };

export interface MemoryTest {
  /** Its address must have been parsed. */
  login: MemoryLogin;
  result?: ConnectionTestResult;
}

/** A server on this computer may be started or stopped while the page is open. A refused key is not tried again. */
const isWorthRepeating = ({ login, result }: MemoryTest): boolean =>
  isLoopback(login.url) && (!result || result.ok || result.problem !== "auth");

/** The latest test of a memory server, which is repeated while the page is visible. One without a result runs at once. */
export function useMemoryTest(first: MemoryTest | undefined): [MemoryTest | undefined, (test?: MemoryTest) => void] {
  const commands = useCommands();
  const [test, setTest] = useState(first);
  const [attendedAt, setAttendedAt] = useState(Date.now);
  useWindowEvents(["focus", "pointerdown"], () => setAttendedAt(Date.now()));
  useEffect(() => {
    if (!test || !isWorthRepeating(test)) return;
    const { login } = test;
    async function repeat(): Promise<void> {
      const isWanted = !document.hidden || !test?.result;
      const result = isWanted ? await commands.testMemory(login).catch(() => test?.result) : test?.result;
      setTest((current) => (current === test && result ? { login, result } : current));
    }
    const pause = Date.now() - attendedAt < REPEAT_MS.oftenFor ? REPEAT_MS.often : REPEAT_MS.seldom;
    const timer = setTimeout(() => void repeat(), test.result ? pause : 0);
    return () => clearTimeout(timer);
  }, [commands, test, attendedAt]);
  return [test, setTest];
}

import { useEffect, useRef, useState } from "preact/hooks";
import type { ConnectionTestResult } from "../../lib/connection/health";
import type { MemoryLogin } from "../../lib/service/commands/types";
import { isLoopback } from "../../lib/settings/address";
import { useCommands } from "../../lib/view/app";
import { useWindowEvents } from "../../lib/view/window-events";

const TEST_EVERY_MS = 3000;
/** Each test wakes the background, so the tests pause once the user has left the page alone for this long. */
const IDLE_MS = 45_000;

export interface MemoryTest {
  /** Its address must have been parsed. */
  login: MemoryLogin;
  result?: ConnectionTestResult;
}

/** A server on this computer may be started or stopped while the page is open. A refused key is not tried again. */
const isWorthRepeating = ({ login, result }: MemoryTest): boolean =>
  isLoopback(login.url) && (!result || result.ok || result.problem !== "auth");

/** The latest test of a memory server, which is repeated while the user is at the page. One without a result runs at once. */
export function useMemoryTest(first: MemoryTest | undefined): [MemoryTest | undefined, (test?: MemoryTest) => void] {
  const commands = useCommands();
  const [test, setTest] = useState(first);
  const attendedAt = useRef(Date.now());
  const [isPaused, setIsPaused] = useState(false);
  useWindowEvents(["focus", "pointermove", "keydown"], () => {
    attendedAt.current = Date.now();
    setIsPaused(false);
  });
  useEffect(() => {
    if (!test || !isWorthRepeating(test)) return;
    const { login } = test;
    async function repeat(): Promise<void> {
      const isWanted = !document.hidden || !test?.result;
      const result = isWanted ? await commands.testMemory(login).catch(() => test?.result) : test?.result;
      setTest((current) => (current === test && result ? { login, result } : current));
    }
    if (test.result && Date.now() - attendedAt.current > IDLE_MS) return setIsPaused(true);
    const timer = setTimeout(() => void repeat(), test.result ? TEST_EVERY_MS : 0);
    return () => clearTimeout(timer);
  }, [commands, test, isPaused]);
  return [test, setTest];
}

import type { JSX } from "preact";
import { useSessionNames, useSessions } from "../../lib/view/sessions";
import { LogView } from "./log-view";
import { useUrlFilter } from "./use-log";

export const LogsPage = (): JSX.Element => (
  <LogView full state={useUrlFilter()} names={useSessionNames(useSessions())} />
);

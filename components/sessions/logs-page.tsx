import type { JSX } from "preact";
import { useUrlFilter } from "../../lib/view/logs";
import { useSessionNames, useSessions } from "../../lib/view/sessions";
import { LogView } from "../logs/log-view";

export const LogsPage = (): JSX.Element => (
  <LogView full state={useUrlFilter()} names={useSessionNames(useSessions())} />
);

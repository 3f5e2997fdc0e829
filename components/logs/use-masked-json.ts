import type { LogRow } from "../../lib/log/codes";
import { toJson } from "../../lib/log/export";
import { inBatches } from "../../lib/store/core/batches";
import { useCommands } from "../../lib/view/app";

/** How many rows go to the background in one message. */
const AT_ONCE = 2000;

/** Returns a function that formats rows as JSON lines, masked with the current rules. */
export function useMaskedJson(): (rows: readonly LogRow[]) => Promise<string[]> {
  const commands = useCommands();
  return async (rows) => {
    const lines: string[] = [];
    for (const some of inBatches(rows, AT_ONCE)) lines.push(...(await commands.maskLogs(some)).map(toJson));
    return lines;
  };
}

import { proxy, wrap } from "comlink";
import type { ExportRequest } from "../../lib/data/export";
import type { Files } from "../../lib/data/worker";
import { useApp } from "../../lib/view/app";

/** What to export, whatever the format. */
export type ExportSelection = Pick<ExportRequest, "ids" | "depth" | "orders">;

/** Returns a function that exports a session, or part of one, as Markdown with secrets masked. */
export function useMarkdownOf(): (choice: ExportSelection) => Promise<string> {
  const { startFilesWorker, storedSecretValues } = useApp();
  return async (choice) => {
    const thread = startFilesWorker();
    try {
      const request: ExportRequest = {
        ...choice,
        format: "md",
        subagents: false,
        mask: { secrets: await storedSecretValues() },
      };
      const { file } = await wrap<Files>(thread).exportSessions(
        request,
        proxy(() => {}),
      );
      return await file.text();
    } finally {
      thread.terminate();
    }
  };
}

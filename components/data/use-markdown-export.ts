import { proxy, type Remote, wrap } from "comlink";
import type { ExportRequest } from "../../lib/data/export";
import type { Files } from "../../lib/data/worker";
import { useApp } from "../../lib/view/app";

/** What to export, whatever the format. */
export type ExportSelection = Pick<ExportRequest, "ids" | "depth" | "orders">;

type MaskedWork = (files: Remote<Files>, secrets: string[]) => Promise<string>;

/** Returns a function that has the files worker write a text. `secrets` are the stored ones, which it must mask. */
export function useMaskedText(): (work: MaskedWork) => Promise<string> {
  const { startFilesWorker, storedSecretValues } = useApp();
  return async (work) => {
    const thread = startFilesWorker();
    try {
      return await work(wrap(thread), await storedSecretValues());
    } finally {
      thread.terminate();
    }
  };
}

/** Returns a function that exports a session, or part of one, as Markdown with secrets masked. */
export function useMarkdownOf(): (choice: ExportSelection) => Promise<string> {
  const inWorker = useMaskedText();
  return (choice) =>
    inWorker(async (files, secrets) => {
      const request: ExportRequest = { ...choice, format: "md", subagents: false, mask: { secrets } };
      const { file } = await files.exportSessions(
        request,
        proxy(() => {}),
      );
      return file.text();
    });
}

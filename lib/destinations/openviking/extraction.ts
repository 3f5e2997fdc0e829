// Reads an extraction's result from the files beside its archive. The server's task records are not used, because they
// expire.

import * as v from "valibot";
import { field, listField, textField } from "../../connection/fields";
import type { Extraction, MemoryChange } from "../destination";
import { type Files, parseReply } from "./files";

/** When the server merges two extractions, it lists a memory once for each. */
const Operations = v.pipe(
  v.optional(v.array(v.looseObject({ uri: v.string() })), []),
  v.transform((items) => [...new Map(items.map((item) => [item.uri, item])).values()]),
);
const DiffSchema = v.object({ operations: v.object({ adds: Operations, updates: Operations, deletes: Operations }) });
const JsonText = v.pipe(v.string(), v.parseJson());

export async function readExtraction({ list, read }: Files, folder: string): Promise<Extraction> {
  const files = await list(folder);
  const json = async (name: string): Promise<unknown> =>
    files.includes(`${folder}/${name}`) ? parseReply(JsonText, await read(`${folder}/${name}`)) : undefined;
  if (!files.includes(`${folder}/.done`)) {
    const failure = await json(".failed.json");
    return failure
      ? { state: "failed", reason: textField(failure, "error") ?? "no reason given" }
      : { state: "running" };
  }
  const diff = await json("memory_diff.json");
  if (!diff) {
    const steps = field(await json(".done"), "completed_memory_steps");
    return { state: "done", memories: [], ...(Object.keys(steps ?? {}).length === 0 && { off: true }) };
  }
  const { adds, updates, deletes } = parseReply(DiffSchema, diff).operations;
  const as =
    (change: MemoryChange["change"]) =>
    (item: { uri: string }): MemoryChange => ({
      change,
      uri: item.uri,
      text: textField(item, "after") ?? textField(item, "deleted_content") ?? "",
      before: textField(item, "before"),
    });
  const skipped = listField(diff, "skipped_operations").map((item) => ({
    kind: textField(item, "memory_type") ?? "memories",
    reason: textField(item, "reason") ?? textField(item, "reason_code") ?? "no reason given",
  }));
  return {
    state: "done",
    ...(skipped.length > 0 && { skipped }),
    at: Date.parse(textField(diff, "extracted_at") ?? "") || undefined,
    memories: [...adds.map(as("added")), ...updates.map(as("updated")), ...deletes.map(as("deleted"))],
  };
}

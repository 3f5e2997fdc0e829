import { expect, test } from "vitest";
import { judge } from "../chaos/check.ts";

const atEngine = ["a", "b", "c"].map((id) => ({ id, holds: [`said ${id}`] }));
const archives = (...ids) =>
  ids.map((id, i) => ({ id: `row${i}`, source_message_ids: [id], parts: [{ type: "text", text: `said ${id}` }] }));
const CLEAN = { lost: [], doubled: [], outOfOrder: [], committedButAbsent: [] };

test.each([
  [["a", "b", "c"], {}],
  [["a", "c"], { lost: ["b"], committedButAbsent: ["b"] }],
  [["a", "b", "b", "c"], { doubled: ["b"] }],
  [["a", "c", "b"], { outOfOrder: ["b"] }],
])("the chaos checker judges %j", (ids, wrong) => {
  expect(judge(atEngine, archives(...ids), ["a", "b", "c"])).toMatchObject({ ...CLEAN, ...wrong });
});

test("the chaos checker counts a message whose text was cut short as lost", () => {
  const rows = archives("a", "b", "c");
  rows[1].parts[0].text = "said";
  expect(judge(atEngine, rows, []).lost).toEqual(["b"]);
});

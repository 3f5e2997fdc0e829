import { expect, test } from "vitest";
import { judge, SECRET } from "../chaos/check.ts";

const atEngine = ["a", "b", "c"].map((id) => ({ id, holds: [`said ${id}`] }));
const archives = (...ids) =>
  ids.map((id, i) => ({ id: `row${i}`, source_message_ids: [id], parts: [{ type: "text", text: `said ${id}` }] }));
const CLEAN = { lost: [], doubled: [], outOfOrder: [], leaked: [], committedButAbsent: [] };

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

test("the chaos checker takes a mask for the secret that it hides, and names a secret that was not masked", () => {
  const said = ["a", "b"].map((id) => ({ id, holds: [`key ${SECRET}1`] }));
  const rows = archives("a", "b");
  [rows[0].parts[0].text, rows[1].parts[0].text] = ["key <masked>", `key ${SECRET}1`];
  expect(judge(said, rows, [])).toMatchObject({ ...CLEAN, leaked: ["b"] });
});

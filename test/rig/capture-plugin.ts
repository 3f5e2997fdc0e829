// Stands in for the capture of OpenViking's plugin in Claude Code: a hook that sends each prompt, as rows with no source ids.
// The real plugin is not tested.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const source = (memoryUrl: string): string => `
import { json } from "node:stream/consumers";

const { session_id, prompt, cwd } = await json(process.stdin);
const post = (path, body) =>
  fetch(${JSON.stringify(`${memoryUrl}/api/v1/sessions`)} + path, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
await post("", { session_id: "cc-" + session_id });
await post("/cc-" + session_id + "/messages", { role: "user", content: prompt, peer_id: cwd.replace(/[^a-z\\d]/gi, "-") });
`;

export function installCapturePlugin(home: string, memoryUrl: string): void {
  const [folder, script] = [join(home, ".claude"), join(home, "capture.mjs")];
  mkdirSync(folder, { recursive: true });
  writeFileSync(script, source(memoryUrl));
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: `node "${script}"` }] }] };
  writeFileSync(join(folder, "settings.json"), JSON.stringify({ hooks }));
}

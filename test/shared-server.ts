// One OpenViking serves every test that does not kill or reconfigure it.
import { startMemoryServer } from "./rig/memory-server.ts";
import { startModel } from "./rig/model.ts";

export default async function setup({ provide }) {
  const model = await startModel();
  const memory = await startMemoryServer(model);
  provide("memory", [memory.url, memory.workspace]);
  return async () => {
    await memory.stop();
    model.stop();
  };
}

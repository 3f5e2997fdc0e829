// Writes a story as a Codex rollout file.
import { type Files, jsonLines, type Step, type Story, startMeter } from "./story.ts";

const prefixed = (sign: string, text: string): string => (text ? `${text.replace(/^/gm, sign)}\n` : "");

export function writeCodex({ id, folder, branch, model, title, began, turns }: Story, files: Files): void {
  const meter = startMeter(began);
  const lines: object[] = [];
  let total_tokens = 0;
  const add = (type: string, seconds: number, payload: object): void =>
    void lines.push({ timestamp: new Date(meter.after(seconds)).toISOString(), type, payload });
  function countTokens(): void {
    const { cached, fresh, output } = meter.request();
    total_tokens += cached + fresh + output;
    const last_token_usage = { input_tokens: cached + fresh, cached_input_tokens: cached, output_tokens: output };
    add("event_msg", 0.01, { type: "token_count", info: { total_token_usage: { total_tokens }, last_token_usage } });
  }
  function call(name: string, input: object, output: string, exit_code = 0): void {
    const call_id = `call_${lines.length}`;
    add("response_item", 6, { type: "function_call", name, call_id, arguments: JSON.stringify(input) });
    const result = JSON.stringify({ output, metadata: { exit_code } });
    add("response_item", 3, { type: "function_call_output", call_id, output: result });
    countTokens();
  }
  const shell = (command: string, output: string, exitCode?: number): void =>
    call("shell", { command: ["bash", "-lc", command], workdir: folder }, output, exitCode);
  function play(step: Step): void {
    switch (step.kind) {
      case "think":
        return void add("event_msg", 5, { type: "agent_reasoning", text: `**Planning the change**\n\n${step.text}` });
      case "say":
        add("event_msg", 6, { type: "agent_message", message: step.text });
        add("response_item", 0, {
          type: "message",
          role: "assistant",
          content: [{ type: "output_text", text: step.text }],
        });
        return void countTokens();
      case "read":
        return void shell(`sed -n '1,120p' ${step.file}`, step.text);
      case "run":
        return void shell(step.command, step.output, step.exitCode);
      case "edit": {
        const hunk = prefixed("-", step.before) + prefixed("+", step.after);
        const input = `*** Begin Patch\n*** Update File: ${step.file}\n@@\n${hunk}*** End Patch`;
        return void call("apply_patch", { input }, `Success. Updated the following files:\nM ${step.file}`);
      }
      case "fail":
        return void add("event_msg", 30, { type: "error", message: step.message });
      case "stop":
        return void add("event_msg", 4, { type: "turn_aborted", reason: "interrupted" });
    }
  }

  const timestamp = new Date(began).toISOString();
  const header = { originator: "codex_cli_rs", cli_version: "0.147.0", source: "cli", model_provider: "openai" };
  add("session_meta", 0, { id, timestamp, cwd: folder, thread_name: title, git: { branch }, ...header });
  for (const { prompt, steps } of turns) {
    add("turn_context", 150, { cwd: folder, model });
    add("event_msg", 0, { type: "user_message", message: prompt });
    steps.forEach(play);
    add("event_msg", 0.1, { type: "task_complete" });
  }
  const [day, time] = [timestamp.slice(0, 10).replaceAll("-", "/"), timestamp.slice(0, 19).replaceAll(":", "-")];
  files.set(`.codex/sessions/${day}/rollout-${time}-${id}.jsonl`, jsonLines(lines));
}

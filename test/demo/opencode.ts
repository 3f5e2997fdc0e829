// Writes a story as an export of OpenCode 2.
import { type Files, type Step, type Story, startMeter } from "./story.ts";

export function writeOpenCode(story: Story, files: Files): void {
  const { folder, title, began } = story;
  const meter = startMeter(began);
  const messages: object[] = [];
  const key = story.id.replaceAll("-", "").slice(0, 20);
  const nextId = (prefix: string): string => `${prefix}_${key}${String(messages.length).padStart(6, "0")}`;
  function answer(content: object[], more = {}): void {
    const { cached, fresh, output } = meter.request();
    messages.push({
      id: nextId("msg"),
      type: "assistant",
      agent: "build",
      model: { id: story.model, providerID: "anthropic" },
      time: { created: meter.after(1), completed: meter.after(8) },
      content,
      finish: "stop",
      cost: (cached * 0.3 + fresh * 3.75 + output * 15) / 1e6,
      tokens: { input: 3, output, reasoning: 0, cache: { read: cached, write: fresh } },
      ...more,
    });
  }
  function call(name: string, input: object, text: string, exit?: number): void {
    const state = { status: "completed", input, content: [{ type: "text", text }], metadata: { exit } };
    const time = { created: meter.after(2), completed: meter.after(name === "shell" ? 5 : 0.05) };
    answer([{ type: "tool", id: nextId("call"), name, state, time }]);
  }
  function play(step: Step): void {
    switch (step.kind) {
      case "think":
        return void answer([{ type: "reasoning", text: step.text }]);
      case "say":
        return void answer([{ type: "text", text: step.text }]);
      case "read":
        return void call("read", { path: `${folder}/${step.file}` }, step.text);
      case "run":
        return void call("shell", { command: step.command }, step.output, step.exitCode ?? 0);
      case "edit":
        return void call(
          "edit",
          { path: `${folder}/${step.file}`, oldString: step.before, newString: step.after },
          "Edited.",
        );
      case "fail":
        return void answer([], { finish: "error", error: { type: "provider", message: step.message } });
    }
  }

  for (const { prompt, steps } of story.turns) {
    messages.push({ id: nextId("msg"), type: "user", time: { created: meter.after(150) }, text: prompt });
    steps.forEach(play);
  }
  const time = { created: began, updated: meter.after(0) };
  const info = { id: `ses_${key}`, projectID: "global", title, location: { directory: folder }, time };
  files.set(`opencode/${info.id}.json`, JSON.stringify({ info, messages }));
}

// Puts the made-up month into a browser's Keptlog as a user would: by importing its files, and sending some to memory.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Session } from "../../lib/transcript/session.ts";
import type { Extension } from "../rig/browser.ts";
import type { Model } from "../rig/model.ts";
import { choose, text } from "../rig/page.ts";
import { scratch, until } from "../rig/process.ts";
import { type DemoSession, demoMonth, filesOf } from "./month.ts";
import type { Story } from "./story.ts";

/** Writes the stories' files into a scratch folder, and returns their paths. */
export function saveStories(stories: Story[]): string[] {
  const home = scratch("history");
  return Array.from(filesOf(stories), ([path, content]) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
    return join(home, path);
  });
}

export async function importStories(ext: Extension, stories: Story[]): Promise<void> {
  const page = await ext.open("sessions.html#/import");
  await choose(page, saveStories(stories));
  await until("the import", async () => /files? imported/.test(await text(page)), 300_000);
  await page.close();
}

export async function importMonth(ext: Extension): Promise<DemoSession[]> {
  const month = demoMonth(Date.now());
  await importStories(
    ext,
    month.map(({ story }) => story),
  );
  return month;
}

/** Sends the sessions that teach something. Their memories appear over the next minute. */
export async function rememberMonth(ext: Extension, model: Model, month: DemoSession[]): Promise<void> {
  const sessions = await ext.rows<Session>("sessions");
  for (const { story, task } of month) {
    const session = sessions.find(({ about, copy }) => about?.title === story.title && !about?.fork && !copy?.through);
    if (!task?.learns || !session) continue;
    model.teach(task.prompt, task.learns);
    await ext.commands.choose(session.id, "send");
  }
}

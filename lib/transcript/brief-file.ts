// A brief reaches the next agent as a file, which its first prompt names. The file's name has the id of the session that
// it describes, and that is what links the two sessions.

export const BRIEFS_FOLDER = "briefs";

const PATH = new RegExp(`keptlog[\\\\/]+${BRIEFS_FOLDER}[\\\\/]+(brief-([\\w-]{1,100})\\.md)`);
const PROMPT = "Continue the work in this brief from Keptlog. Read it, unless you have it already:";

export const briefFileName = (sessionId: string): string =>
  `brief-${sessionId.replace(/[^\w-]/g, "_").slice(0, 100)}.md`;

export const promptForBrief = (path: string): string => `${PROMPT} ${path}`;

export const namesBriefFile = (text: string): boolean => PATH.test(text);

/** Undefined unless the prompt is one from `promptForBrief`. */
export function briefInPrompt(prompt: string): { fileName: string; sessionId: string } | undefined {
  const [, fileName, sessionId] = (prompt.includes(PROMPT) && prompt.match(PATH)) || [];
  return fileName && sessionId ? { fileName, sessionId } : undefined;
}

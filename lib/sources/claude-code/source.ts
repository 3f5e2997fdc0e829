import { readImportedPrompt } from "../jsonl/claude-code-prompts";
import type { Source } from "../source";
import { agent } from "./agent";
import { interpreter } from "./interpreter";

export const claudeCode: Source = { ...agent, interpreter, readPrompt: readImportedPrompt };

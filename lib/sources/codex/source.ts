import type { Source } from "../source";
import { agent } from "./agent";
import { interpreter } from "./interpreter";
import { readPrompt } from "./parts";

export const codex: Source = { ...agent, interpreter, readPrompt };

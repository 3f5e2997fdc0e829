import type { Source } from "../source";
import { agent } from "./agent";
import { interpreter } from "./interpreter";

export const codex: Source = { ...agent, interpreter };

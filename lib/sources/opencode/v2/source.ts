import type { Source } from "../../source";
import { agent } from "./agent";
import { interpreter } from "./interpreter";

export const openCode2: Source = { ...agent, interpreter };

import type { Source } from "../../source";
import { agent } from "./agent";
import { interpreter } from "./interpreter";

export const openCode1: Source = { ...agent, interpreter };

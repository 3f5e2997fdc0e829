/** The log and its filters store the agents' source as "engine". */
export const nameOfSource = (source: string): string => (source === "engine" ? "agent" : source);

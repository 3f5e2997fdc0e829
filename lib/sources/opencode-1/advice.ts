// What the user is told about this agent's own habits.

export const ON_SECOND_RUNTIME =
  "it runs on the engine's second runtime, whose messages the engine does not give out. The TUI, the web UI and the /session routes are recorded.";

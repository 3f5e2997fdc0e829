// Messages to the user that are specific to OpenCode 1.

export const ON_SECOND_RUNTIME =
  "it runs on the engine's second runtime, whose messages the engine does not give out. The TUI, the web UI and the /session routes are recorded.";

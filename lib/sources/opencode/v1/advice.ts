// Messages to the user that are specific to OpenCode 1.

export const ON_SECOND_RUNTIME =
  "it runs on OpenCode's second runtime, whose messages OpenCode does not give out. The TUI, the web UI and the /session routes are recorded.";

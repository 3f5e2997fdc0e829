// Recognises OpenCode's Markdown export, which cannot be imported.

export const MARKDOWN_EXPORT = {
  start: /^# .*\s+\*\*Session ID:\*\* (?<id>[\w-]+)/m,
  what: "the Markdown that OpenCode's /export writes, which lacks the messages' ids and times",
};

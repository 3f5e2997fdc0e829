/** The tone and the icon for each word that says where a message or a session stands with the memory server. */
export const STATE_LOOK = {
  problem: ["error", "error"],
  pending: ["warn", "pending"],
  committed: ["ok", "ok"],
  private: ["dim", "private"],
  "not sent": ["dim", "local"],
} as const;

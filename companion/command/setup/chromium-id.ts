import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";

/** Chromium names an unpacked extension after its real path. */
export function chromiumIdOf(folder: string): string {
  const path = realpathSync.native(folder);
  const bytes = Buffer.from(path, process.platform === "win32" ? "utf16le" : "utf8");
  const hash = createHash("sha256").update(bytes).digest("hex").slice(0, 32);
  return hash.replace(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 16)));
}

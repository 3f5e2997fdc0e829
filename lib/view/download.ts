export function download(name: string, blob: Blob): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser has to begin reading it first.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Today, for a file's name. */
export const dateStamp = (): string => new Date().toLocaleDateString("sv");

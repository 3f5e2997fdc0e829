export function download(name: string, blob: Blob): void {
  // Without a type, a browser may guess one and add its extension to the name.
  const href = URL.createObjectURL(blob.slice(0, blob.size, blob.type || "application/octet-stream"));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The URL must stay valid until the browser has started reading it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Today, for a file's name. */
export const dateStamp = (): string => new Date().toLocaleDateString("sv");

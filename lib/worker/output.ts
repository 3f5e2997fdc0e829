// Files that are too large to hold in memory.

export interface Output {
  name: string;
  bytes: ReadableStream<Uint8Array>;
}

/** Asks for the next piece only once the last has been taken. */
export function bytesOf(pieces: AsyncIterator<string>): ReadableStream<Uint8Array<ArrayBuffer>> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
  });
}

/** Writes to the browser's private file system, from where a page can download it. The background clears it away. */
export async function spool({ name, bytes }: Output): Promise<{ name: string; file: File }> {
  const folder = await navigator.storage.getDirectory();
  const handle = await folder.getFileHandle(crypto.randomUUID(), { create: true });
  await bytes.pipeTo(await handle.createWritable());
  return { name, file: await handle.getFile() };
}

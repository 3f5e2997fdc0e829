// Streams output files that are too large to keep in memory.

export interface Output {
  name: string;
  bytes: ReadableStream<Uint8Array>;
}

/** Pulls the next piece only after the previous one has been consumed. */
export function toByteStream(pieces: AsyncIterator<string>): ReadableStream<Uint8Array<ArrayBuffer>> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
  });
}

/** Writes to the origin private file system, from which a page can download it. The background deletes it later. */
export async function writeToTempFile({ name, bytes }: Output): Promise<{ name: string; file: File }> {
  const folder = await navigator.storage.getDirectory();
  const handle = await folder.getFileHandle(crypto.randomUUID(), { create: true });
  await bytes.pipeTo(await handle.createWritable());
  return { name, file: await handle.getFile() };
}

// The least that any importer must do: parse each line, and put it into IndexedDB. It runs in a worker.
// Lines that are not of the conversation are parsed and dropped, as Keptlog drops them.

const KEPT = /^(?:user|assistant|event_msg|token_usage_record)$/;

function done(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

self.onmessage = async ({ data: files }) => {
  const opening = indexedDB.open("baseline");
  opening.onupgradeneeded = () => opening.result.createObjectStore("lines", { autoIncrement: true });
  const db = await done(opening);
  for (const file of files) {
    const lines = (await file.text()).split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
    const transaction = db.transaction("lines", "readwrite");
    for (const line of lines)
      if (KEPT.test(line.type) || /_call/.test(line.payload?.type)) transaction.objectStore("lines").put(line);
    await done(transaction);
  }
  postMessage("done");
};

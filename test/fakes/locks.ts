/** A fake of the Web Locks API: for each name, work runs one at a time, in the order of the requests. */
export function createLocks() {
  const last = new Map();
  return (name, work) => {
    const done = (last.get(name) ?? Promise.resolve()).then(work);
    last.set(
      name,
      done.catch(() => {}),
    );
    return done;
  };
}

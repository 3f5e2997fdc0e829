/** As the browser's own: one piece of work at a time under each name, in the order in which they asked. */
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

import { useState } from "preact/hooks";
import * as v from "valibot";

type Setter<T> = (next: T | ((before: T) => T)) => void;

function useStoredState<T>(
  storage: Storage,
  name: string,
  schema: v.GenericSchema<unknown, T>,
  initial: T,
): [T, Setter<T>] {
  const [value, setValue] = useState<T>(() => {
    const stored = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), storage.getItem(name));
    return stored.success ? stored.output : initial;
  });
  function store(next: T): T {
    if (next === undefined) storage.removeItem(name);
    else storage.setItem(name, JSON.stringify(v.parse(schema, next)));
    return next;
  }
  return [value, (next) => setValue((before) => store(next instanceof Function ? next(before) : next))];
}

/**
 * State that lasts as long as the browser's tab, through a reload and through visits to other pages. Only the fields
 * that `schema` lists are stored, so leave passwords out of it. `name` must not change while the component is mounted.
 */
export const useTabState = <T>(name: string, schema: v.GenericSchema<unknown, T>, initial: T): [T, Setter<T>] =>
  useStoredState(sessionStorage, name, schema, initial);

/** Like `useTabState`, but later tabs start with it too. */
export const usePreference = <T>(name: string, schema: v.GenericSchema<unknown, T>, initial: T): [T, Setter<T>] =>
  useStoredState(localStorage, name, schema, initial);

/** What has been typed into a form's fields and not saved yet, by field. */
export const useTypedFields = (
  form: string,
): [Partial<Record<string, string>>, Setter<Partial<Record<string, string>>>] =>
  useTabState(form, v.record(v.string(), v.optional(v.string())), {});

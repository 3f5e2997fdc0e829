/** The companion's side of some requests. Each may answer at once or later. */
export type Handlers<Requests> = {
  [Ask in keyof Requests]: Requests[Ask] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result | Promise<Result>
    : never;
};

/** A project is named after its folder. */
export const projectName = (directory: string): string =>
  directory.split(/[\\/]/).findLast(Boolean) ?? "Unknown project";

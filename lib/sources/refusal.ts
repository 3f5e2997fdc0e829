/** A file is past a limit. Reading it again would give the same result. */
export class FileRefused extends Error {}

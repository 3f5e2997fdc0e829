// Made-up secrets in the forms of `test/fixtures/secrets`, and the real lines that must pass beside them.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Filled {
  text: string;
  secrets: string[];
}

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const bytesOf = (seed: string): Buffer => createHash("sha512").update(seed).digest();
const pick = <T>(from: ArrayLike<T>, byte = 0): T => from[byte % from.length] as T;

/** Generators of secrets, keyed by the letter that follows `§` in a fixture. */
const MAKERS: Record<string, (bytes: Buffer) => string> = {
  /** 16 letters and digits. */
  S: (bytes) =>
    [...bytes.subarray(0, 16)].map((b, i) => pick(i === 9 ? "0123456789" : `${LETTERS}0123456789`, b)).join(""),
  H: (bytes) => bytes.toString("hex", 0, 20),
  B: (bytes) => bytes.toString("base64", 0, 32),
  /** A line of a private key. */
  K: (bytes) => bytes.toString("base64", 0, 48),
  U: (bytes) => bytes.toString("hex", 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
  /** A password as a person would choose it. */
  P: ([a, b, c, d]) =>
    pick(["Winter", "marmot", "Tr0mbone", "bluefish"], a) +
    pick(["", "_", "-", "!"], b) +
    (1000 + (c ?? 0)) +
    pick(["", "!", "x"], d),
};

export const formsIn = (file: string): string[] =>
  readFileSync(join("test/fixtures/secrets", file), "utf8")
    .split("\n")
    .filter((line) => line.includes("§"));

export function fill(form: string, seed: string): Filled {
  const secrets: string[] = [];
  const text = form.replaceAll("⏎", "\n").replace(/§([A-Z])/g, (_, kind: string) => {
    const secret = MAKERS[kind]?.(bytesOf(`${seed} ${form} ${secrets.length}`)) ?? "";
    secrets.push(secret);
    return secret;
  });
  return { text, secrets };
}

const eachLine = (prefix: (n: number) => string) => (text: string) =>
  text
    .split("\n")
    .map((line, i) => prefix(i + 7) + line)
    .join("\n");

/** What tools put around the lines that they show. */
export const WRAPPINGS: Record<string, (text: string) => string> = {
  plain: (text) => text,
  "among other lines": (text) => `first line\r\n${text.replaceAll("\n", "\r\n")}\r\nlast line`,
  "a file read": eachLine((n) => `${n}: `),
  "cat -n": eachLine((n) => `    ${n}\t`),
  "added in a diff": eachLine(() => "+"),
  "removed in a diff": eachLine(() => "-"),
  "a JSON string": (text) => JSON.stringify({ output: `first line\n${text}\nlast line` }),
};

/** Whether any 8 characters in a row of a secret are left. */
export const leaks = (masked: string, { secrets }: Filled): boolean =>
  secrets.some((secret) => [...secret.slice(7)].some((_, i) => masked.includes(secret.slice(i, i + 8))));

/** Whole source files and docs of the installed packages, in an order that `seed` fixes, up to so many lines. */
export function realFiles(lines: number, seed: string): { path: string; text: string }[] {
  const paths = readdirSync("node_modules", { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.(?:[cm]?[jt]s|md|ya?ml)$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    // Tools cache our own compiled source in `node_modules`, and that differs from one checkout to the next.
    .filter((path) => !path.startsWith(join("node_modules", ".cache")))
    .map((path) => ({ path, rank: bytesOf(seed + path).readUInt32BE() }))
    .sort((a, b) => a.rank - b.rank);
  const files: { path: string; text: string }[] = [];
  for (let left = lines; left > 0; ) {
    const { path } = paths.pop() as { path: string };
    const text = readFileSync(path, "utf8");
    const count = text.split("\n").length;
    // One bundle would otherwise be most of the sample.
    if (count > 2000 || text.length > 200 * count) continue;
    files.push({ path, text });
    left -= count;
  }
  return files;
}

/** The lines of `text` that `masked` no longer has. */
export function changedLines(text: string, masked: string): string[] {
  const kept = new Set(masked.split("\n"));
  return text.split("\n").filter((line) => !kept.has(line));
}

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createMasker } from "../../lib/privacy/mask.ts";

const { text: mask, value } = createMasker([]);
const random = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(4).slice(0, length);
const pem = (kind, end = true) =>
  `-----BEGIN ${kind}-----\n${random(64)}\n${random(64)}${end ? `\nAA==\n-----END ${kind}-----` : ""}`;

// Built from pieces, so that no scanner takes this file for a leak.
const TOKENS = [
  ...[
    "sk-",
    "sk-proj-",
    "sk-ant-api03-",
    "sk-or-v1-",
    "sk_live_",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "AIza",
    "xoxb-12345-",
    "npm_",
    "hf_",
    "gsk_",
    "xai-",
  ].map((prefix) => prefix + random(40)),
  `AKIA${"Q7".repeat(8)}`,
  `eyJ${random(20)}.eyJ${random(30)}.${random(43)}`,
  pem("RSA PRIVATE KEY"),
  pem("OPENSSH PRIVATE KEY"),
  pem("PRIVATE KEY", false),
];

test("a token is hidden whole, wherever it stands", () => {
  const edge = fc.constantFrom(" ", "\n", '"', "'", "(", ",", "`", "é ");
  const words = fc.stringMatching(/^[a-z ]{0,12}$/);
  const property = fc.property(
    fc.constantFrom(...TOKENS),
    words,
    edge,
    edge,
    words,
    (token, before, left, right, after) => {
      expect(mask(before + left + token + right + after)).toBe(`${before}${left}<masked>${right}${after}`);
    },
  );
  fc.assert(property, { numRuns: 400 });
});

test.each([
  ["postgres://app:s3cr@t@db.internal:5432/app", "postgres://app:<masked>@db.internal:5432/app"],
  ["redis://:hunter2@localhost", "redis://:<masked>@localhost"],
  ["PASSWORD=hunter2", "PASSWORD=<masked>"],
  ["export DB_PASSWORD='two words'", "export DB_PASSWORD='<masked>'"],
  ['AWS_SECRET_ACCESS_KEY = "wJal/K7MD+bPx"', 'AWS_SECRET_ACCESS_KEY = "<masked>"'],
  ["3: GITHUB_TOKEN=abc\r\nPORT=80", "3: GITHUB_TOKEN=<masked>\r\nPORT=80"],
  ["DB_PASS=a(b)c", "DB_PASS=<masked>"],
  ["SECRET=correct.horse.battery", "SECRET=<masked>"],
  ["PASSWORD=two words here\nNEXT=1", "PASSWORD=<masked>\nNEXT=1"],
  ["PGPASSWORD=hunter2 psql -h db", "PGPASSWORD=<masked> psql -h db"],
  [`STRIPE_KEY=${random(24)}`, "STRIPE_KEY=<masked>"],
  ["mysql --password=letmein -u root", "mysql --password=<masked> -u root"],
  ["db.password=letmein", "db.password=<masked>"],
  ["  password: hunter2", "  password: <masked>"],
  ["  POSTGRES_PASSWORD: letmein", "  POSTGRES_PASSWORD: <masked>"],
  [`{"apiKey": "${random(20)}", "n": 1}`, '{"apiKey": "<masked>", "n": 1}'],
  ['{\\"password\\":\\"letmein\\"}', '{\\"password\\":\\"<masked>\\"}'],
  ["https://x.test/?access_token=abcdef&page=2", "https://x.test/?access_token=<masked>&page=2"],
  [`Authorization: Bearer ${random(30)}`, "Authorization: Bearer <masked>"],
  ["authorization: Basic dXNlcjpwYXNzd29yZA==", "authorization: Basic <masked>"],
])("%s is masked", (given, masked) => {
  expect(mask(given)).toBe(masked);
  expect(mask(masked)).toBe(masked);
});

test.each([
  "commit 39a97fe4f5d4fa4d3fddb44620291304ca2e6408",
  "sha512-Zx9aB3dE6gH9jK2mN5pQ8sT1vW4yZ7aB3dE6gH9jK2mN5pQ8sT1vW4yZ7==",
  "550e8400-e29b-41d4-a716-446655440000",
  "const password = form.get('password');",
  "const token = await getToken();",
  "const API_KEY = process.env.API_KEY;",
  "SECRET_KEY = os.environ['SECRET_KEY']",
  "login(user, password=password)",
  "if (password === confirmation) return token;",
  "function login(password: string, secret: Uint8Array): Token {",
  "tokens.map((token) => token.text)",
  "token = next_token",
  "max_tokens=4096",
  'const SORT_KEY = "name";',
  `PASSWORD=\${DB_PASSWORD}`,
  "TOKEN=$TOKEN",
  "API_KEY=<your key>",
  "PASSWORD=",
  'password: "Password is too short"',
  "pip install sk-learn; class task-list-item-checkbox-1",
  "https://example.com:8080/a@b git@github.com:a/b.git",
  "The bearer instrument is negotiable",
  "-----BEGIN CERTIFICATE-----",
])("%s passes untouched", (code) => {
  expect(mask(code)).toBe(code);
});

test("real code and a lock file pass untouched", () => {
  for (const file of [
    "package-lock.json",
    "lib/sources/opencode/v1/client.ts",
    "lib/service/commands/settings.ts",
    "components/settings/engine-settings.tsx",
  ]) {
    const code = readFileSync(file, "utf8");
    expect(mask(code)).toBe(code);
  }
});

test("the user's patterns and our own secrets are masked, in keys and nested values too", () => {
  const masker = createMasker(["ACME-\\d+"], ["our-own-key", ""]);
  expect(masker.value({ "ACME-1": ["see ACME-22", { n: 1, note: "our-own-key" }] })).toEqual({
    "<masked>": ["see <masked>", { n: 1, note: "<masked>" }],
  });
  expect(value({ password: "x", apiKey: "y", path: "a.txt" })).toEqual({
    password: "<masked>",
    apiKey: "<masked>",
    path: "a.txt",
  });
});

test("whatever goes in, well-formed text comes out", () => {
  const units = fc.array(fc.integer({ min: 0xd7f0, max: 0xe010 })).map((codes) => String.fromCharCode(...codes));
  fc.assert(fc.property(units, (text) => void expect(mask(text).isWellFormed()).toBe(true)));
});

test.each([
  "a",
  "sk-",
  "token=",
  "token=a.",
  "://a:",
  "-----BEGIN PRIVATE KEY-----",
  "eyJ",
  "eyJaaaaaaaaaa.",
  "bearer ",
  "<private>",
  'password="',
])("a megabyte of %j is dealt with", (unit) => {
  expect(mask(`${unit.repeat(1_000_000 / unit.length)}`).length).toBeLessThan(2_000_000);
});

test.each([
  ["in colour", `\x1b[32mghp_${random(40)}\x1b[0m`],
  ["split by grep's colours", `\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=${random(12)}`],
  ["after an escaped line end", `"one\\nghp_${random(40)}"`],
  ["second in a query", `https://x.example/?access_token=a1b2c3d4e5&page=2&client_secret=${random(12)}`],
  ["in a header's object", { headers: { Authorization: `Basic ${random(20)}` } }],
  ["in an environment's object", { env: { STRIPE_KEY: random(20) } }],
])("a secret %s is masked", (_, given) => {
  expect(JSON.stringify(value(given))).not.toContain(random(12));
});

test("colours stay where they hide nothing", () => {
  expect(mask("\x1b[31m1 failed\x1b[0m")).toBe("\x1b[31m1 failed\x1b[0m");
});

import * as v from "valibot";
import type { Project } from "../transcript/project";
import { LABELS } from "./labels";

export const DEFAULT_ENGINE = "http://127.0.0.1:4096";
export const DEFAULT_MEMORY = "http://127.0.0.1:1933";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const DAY = 1440 * MINUTE;

const integerSetting = (
  min: number,
  max: number,
  initial: number,
  rule = `must be a whole number from ${min.toLocaleString("en")} to ${max.toLocaleString("en")}`,
) => v.optional(v.pipe(v.number(rule), v.integer(rule), v.minValue(min, rule), v.maxValue(max, rule)), initial);

/** Stored in milliseconds, and entered in seconds. */
const delay = (initial: number) =>
  integerSetting(50, 7 * DAY, initial, "must be a number of seconds from 0.05 to 604800");

const limit = (max: number) =>
  integerSetting(0, max, 0, `must be a whole number up to ${max.toLocaleString("en")}, or empty`);

const filled = v.pipe(v.string(), v.nonEmpty("cannot have an empty entry"));

const DelaysSchema = v.object({
  idleMs: delay(5 * MINUTE),
  settleMs: delay(1500),
  interruptedMs: delay(10 * MINUTE),
  catchUpMs: delay(30 * SECOND),
  /** Longer than three of OpenCode 1's slowest heartbeats, and two of OpenCode 2's. */
  silenceMs: delay(34 * SECOND),
  requestMs: delay(45 * SECOND),
  resendWaitMs: delay(120 * SECOND),
  retryMs: delay(SECOND),
  retryMaxMs: delay(MINUTE),
  extractionMs: delay(3 * SECOND),
  auditMs: delay(15 * MINUTE),
});

const RATE_RULE = "must have rates from 0 to 10,000 dollars for a million tokens";
const rate = v.pipe(v.number(RATE_RULE), v.minValue(0, RATE_RULE), v.maxValue(10_000, RATE_RULE));

/** In dollars for a million tokens. A missing cache rate is the input's. */
const CustomPriceSchema = v.object({
  model: v.pipe(v.string(), v.trim(), v.nonEmpty("must name a model"), v.maxLength(300, "has a name that is too long")),
  input: rate,
  output: rate,
  cacheRead: v.optional(rate),
  cacheWrite: v.optional(rate),
});
export type CustomPrice = v.InferOutput<typeof CustomPriceSchema>;

/** Rules are not validated here. An invalid rule is kept, and pauses delivery. */
const lines = () => v.optional(v.array(filled), () => []);

/**
 * Every setting, with its default. A new one also needs a label in `labels.ts` and a field in `components/settings/`.
 * If it keeps something private, add it to `privacyOfBoth` in `after-restore.ts`. If it decides whether a message may
 * be sent, add it to `stateHashOf`. If it changes the content that is sent, first read the warning at the top of
 * `lib/privacy/sendable.ts`. If it helps to explain a bug report, add it to `lib/status/diagnostics.ts`.
 */
export const SettingsSchema = v.object({
  engines: v.optional(
    v.pipe(
      v.array(v.object({ url: v.pipe(v.string(), v.url("must be an address")), username: v.optional(v.string(), "") })),
      v.maxLength(20, "can hold at most 20 addresses"),
    ),
    () => [{ url: DEFAULT_ENGINE, username: "" }],
  ),
  noticeUnpaired: v.optional(v.boolean(), true),
  paused: v.optional(v.boolean(), false),
  sendToolOutput: v.optional(v.boolean(), true),
  sendSubagents: v.optional(v.boolean(), false),
  localProjects: lines(),
  onlyChosen: v.optional(v.boolean(), false),
  chosenProjects: lines(),
  /** Whether agents are given memories and history. Absent until the user has chosen, here or in `keptlog setup`. */
  answersAgents: v.optional(v.boolean()),
  /** The projects that an agent in any other project may read too. */
  sharedProjects: lines(),
  maskPatterns: lines(),
  /**
   * Ordinary words that the server's vault once stored as secrets. They are masked wherever it would store them again.
   */
  vaultWords: lines(),
  /** The names that the user has given projects on the memory server, by their folder. */
  peers: v.optional(v.array(v.object({ project: v.string(), name: filled })), () => []),
  /** The user's answer for each unknown wrapper: whether they type the prompts that it encloses. */
  wrappers: v.optional(v.array(v.object({ name: filled, isTyped: v.boolean() })), () => []),
  /** The maximum number of text tokens in one commit. */
  commitTokens: integerSetting(1000, 1_000_000, 20_000),
  logLimit: integerSetting(100, 1_000_000, 100_000),
  /** Each `query` is a log filter, encoded as in the log page's URL. */
  savedFilters: v.optional(
    v.pipe(
      v.array(
        v.object({
          name: v.pipe(filled, v.maxLength(60, "can have names of at most 60 characters")),
          query: v.string(),
        }),
      ),
      v.maxLength(50, "can hold at most 50"),
    ),
    () => [],
  ),
  /** The user's own prices, which come before list prices. */
  prices: v.optional(v.pipe(v.array(CustomPriceSchema), v.maxLength(500, "can hold at most 500")), () => []),
  notify: v.optional(v.boolean(), false),
  /** It takes effect only while the companion is on. */
  backUpAutomatically: v.optional(v.boolean(), true),
  /** The retention limits. 0 means no limit. */
  keepDays: limit(36_500),
  keepSessions: limit(1_000_000),
  delays: v.optional(DelaysSchema, {}),
});

export type Settings = v.InferOutput<typeof SettingsSchema>;
export type Delays = Settings["delays"];
export type EngineAddress = Settings["engines"][number];
export type SettingsPatch = Partial<Omit<Settings, "delays">> & { delays?: Partial<Delays> };

export const defaultSettings = (): Settings => v.parse(SettingsSchema, {});

/** This type makes a setting without a label an error. */
const labels: Record<Exclude<keyof Settings, "delays"> | keyof Delays, string> = LABELS;

/** `path` locates the invalid value, such as `delays.idleMs` or `engines.0.url`. */
function explainIssue(path: string, problem: string): string {
  const [key = ""] = path.replace(/^delays\./, "").split(".");
  return `“${Reflect.get(labels, key) ?? "Timing"}” ${problem}.`;
}

/** Throws an error that names the setting by its label, if one is not valid. */
export function patchSettings(settings: Settings, patch: SettingsPatch): Settings {
  const parsed = v.safeParse(SettingsSchema, {
    ...settings,
    ...patch,
    delays: { ...settings.delays, ...patch.delays },
  });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw new Error(explainIssue(v.getDotPath(issue) ?? "", issue.message));
}

export interface MemoryAddress {
  url: string;
  /** For a server in trusted mode. Empty otherwise. */
  account: string;
  user: string;
}

/** The memory server that the user has connected. */
export interface Connection extends MemoryAddress {
  /** The name under which receipts are stored: the address at which we first reached the server, and our user there. */
  destination: string;
  /** The id in the server's lease file, once it has been read. */
  serverId?: string;
  /** Messages older than this stay local. */
  sendFrom: number;
}

export interface BrokenRule {
  rule: string;
  /** Completes the sentence "This rule …". */
  problem: string;
}

export interface Config {
  installedAt: number;
  settings: Settings;
  connection: Connection | null;
  /** The servers that were connected earlier, most recent first. */
  former?: Connection[];
  /** Every project that the engines and the companion have reported. */
  projects?: Project[];
  /** The invalid privacy rules. Nothing is sent while there are any. The background computes them from the settings. */
  brokenRules?: BrokenRule[];
  /**
   * While a migration reclassifies stored sessions, the id of the last one done. Nothing is sent until it is cleared.
   */
  reclassifiedTo?: string;
}

/** After a disconnect, the last server's receipts and `sendFrom` still apply. */
export const lastConnection = ({ connection, former }: Config): Connection | undefined => connection ?? former?.[0];

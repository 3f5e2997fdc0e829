import * as v from "valibot";
import type { Project } from "../transcript/project";
import { explainIssue } from "./labels";

export const DEFAULT_ENGINE = "http://127.0.0.1:4096";
export const DEFAULT_MEMORY = "http://127.0.0.1:1933";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const DAY = 1440 * MINUTE;

const whole = (
  min: number,
  max: number,
  initial: number,
  rule = `must be a whole number from ${min.toLocaleString("en")} to ${max.toLocaleString("en")}`,
) => v.optional(v.pipe(v.number(rule), v.integer(rule), v.minValue(min, rule), v.maxValue(max, rule)), initial);

/** Stored in milliseconds, and typed in seconds. */
const delay = (initial: number) => whole(50, 7 * DAY, initial, "must be a number of seconds from 0.05 to 604800");

const limit = (max: number) => whole(0, max, 0, `must be a whole number up to ${max.toLocaleString("en")}, or empty`);

const filled = v.pipe(v.string(), v.nonEmpty("cannot have an empty entry"));

const DelaysSchema = v.object({
  idleMs: delay(5 * MINUTE),
  settleMs: delay(1500),
  interruptedMs: delay(10 * MINUTE),
  catchUpMs: delay(30 * SECOND),
  /** Three of OpenCode 1's heartbeats, at their slowest, and two of OpenCode 2's. */
  silenceMs: delay(34 * SECOND),
  requestMs: delay(45 * SECOND),
  resendWaitMs: delay(120 * SECOND),
  retryMs: delay(SECOND),
  retryMaxMs: delay(MINUTE),
  extractionMs: delay(3 * SECOND),
  auditMs: delay(15 * MINUTE),
});

/** Whether a rule can run is not asked here: one that cannot is kept, and pauses delivery. */
const lines = () => v.optional(v.array(filled), () => []);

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
  maskPatterns: lines(),
  /** Ordinary words that the server's vault once took for secrets. They are masked where it would take them again. */
  vaultWords: lines(),
  /** The names that the user has given projects on the memory server, by their folder. */
  peers: v.optional(v.array(v.object({ project: v.string(), name: filled })), () => []),
  /** The user's word on each unknown wrapper: whether the prompts that lie wholly in it are their own. */
  wrappers: v.optional(v.array(v.object({ name: filled, isTyped: v.boolean() })), () => []),
  /** The most text that one commit gives extraction. */
  commitTokens: whole(1000, 1_000_000, 20_000),
  logLimit: whole(100, 1_000_000, 100_000),
  /** Each `query` is a filter as it stands in the log's address. */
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
  notify: v.optional(v.boolean(), false),
  /** The retention limits. 0 is none. */
  keepDays: limit(36_500),
  keepSessions: limit(1_000_000),
  delays: v.optional(DelaysSchema, {}),
});

export type Settings = v.InferOutput<typeof SettingsSchema>;
export type Delays = Settings["delays"];
export type EngineAddress = Settings["engines"][number];
export type SettingsPatch = Partial<Omit<Settings, "delays">> & { delays?: Partial<Delays> };

export const defaultSettings = (): Settings => v.parse(SettingsSchema, {});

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
  /** The address at which we first met it, and the user that it took us for. Receipts belong to it. */
  destination: string;
  /** The id that the server holds for that user, once it has been read. */
  serverId?: string;
  /** Older messages stay local. */
  sendFrom: number;
}

export interface BrokenRule {
  rule: string;
  /** Ends the sentence "This rule…". */
  problem: string;
}

export interface Config {
  installedAt: number;
  settings: Settings;
  connection: Connection | null;
  /** The other servers that have been connected, the latest first. */
  former?: Connection[];
  /** All that the engines have told of their projects. */
  projects?: Project[];
  /** Nothing is sent while there are any. The background works them out from the settings. */
  brokenRules?: BrokenRule[];
  /** Nor while what an earlier release stored is being classified again. This is the id of the last session that has been. */
  reclassifiedTo?: string;
}

/** Its proof and its choice of what to send still hold after a disconnect. */
export const lastConnection = ({ connection, former }: Config): Connection | undefined => connection ?? former?.[0];

/** Kept in `storage.local`, apart from everything else. */
export interface Secrets {
  memoryKey: string;
  /** By engine address. The token of a paired engine is its password. */
  passwords: Record<string, string>;
}

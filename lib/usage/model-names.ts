// Agents and resellers spell one model's name in many ways. The price table is keyed by a single spelling.

/** `us.anthropic.claude-haiku-4.5[1m]` and `anthropic/Claude-Haiku-4-5` both become `claude-haiku-4-5`. */
export const normalizeModelName = (model: string): string =>
  model
    .trim()
    .toLowerCase()
    .replace(/^.*\//, "")
    .replace(/^(?:[a-z-]+\.)+/, "")
    .replace(/\[\w+\]/, "")
    .replace(/[.@]/g, "-");

/** Removes the release date and Bedrock's version from a normalized name. A name such as `deepseek-v3` is kept whole. */
export const withoutRelease = (name: string): string =>
  name.replace(/-v\d+:\d+$|(?<=^claude-.+)-v\d+$/, "").replace(/-(?:20\d\d-?\d\d-?\d\d|latest)$/, "");

/** The service tiers that have their own prices. A tier's name is appended to the model's, as in `gpt-5.4-fast`. */
const TIER_SUFFIX = /^(.+)-(fast|ultrafast|flex|batch)$/;

export function splitTier(name: string): { model: string; tier: string } | undefined {
  const [, model, tier] = name.match(TIER_SUFFIX) ?? [];
  return model && tier ? { model, tier } : undefined;
}

export const withTier = (model: string, tier: string | undefined): string =>
  model && tier && !model.endsWith(`-${tier}`) ? `${model}-${tier}` : model;

import { useEffect, useState } from "preact/hooks";
import { defaultSettings, patchSettings, type Settings, type SettingsPatch } from "../settings/settings";
import { useCommands } from "./app";

/**
 * The settings for a form to show, and the function that saves some of them. `stored` comes from a live query, which
 * delivers a save a moment after it has ended. Until then the saved values are given, so the old ones never return.
 */
export function useSettings(stored: Settings = defaultSettings()): [Settings, (patch: SettingsPatch) => Promise<void>] {
  const commands = useCommands();
  const storedJson = JSON.stringify(stored);
  const [saved, setSaved] = useState<{ settings: Settings; replacesJson: string }>();
  useEffect(() => setSaved((now) => (now?.replacesJson === storedJson ? now : undefined)), [storedJson, saved]);
  const settings = saved?.replacesJson === storedJson ? saved.settings : stored;
  async function save(patch: SettingsPatch): Promise<void> {
    await commands.saveSettings(patch);
    setSaved({ settings: patchSettings(settings, patch), replacesJson: storedJson });
  }
  return [settings, save];
}

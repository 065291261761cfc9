import { existsSync } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import type { App } from "#main/app";
import type { Feature } from "#main/feature";
import type { SettingState } from "#shared/features/settings";
import { isSettingKey, settingKeys, settingTable } from "#shared/settings";

export function settingsFeature(app: App): Feature {
  return {
    commands: {
      async "settings.get"({ folder }) {
        // Settings stay within reach when the repo in view has gone.
        const toolSession = folder ? await app.workspaces.open(folder).catch(() => undefined) : undefined;
        const { values, origins, problems } = toolSession?.snapshot.settings ?? app.settings.resolve();
        const states = settingKeys.map((key): [string, SettingState] => [
          key,
          { value: settingTable[key].secret ? undefined : values[key], origin: origins[key] },
        ]);
        return { file: app.settings.file, settings: Object.fromEntries(states), problems };
      },
      async "settings.edit"() {
        await mkdir(app.paths.config, { recursive: true });
        if (!existsSync(app.settings.file)) await appendFile(app.settings.file, "", { mode: 0o600 });
      },
      async "settings.set"({ key, value }) {
        if (!isSettingKey(key)) throw new Error(`There is no setting named ${key}.`);
        await app.settings.setUnchecked(key, value);
      },
    },
  };
}

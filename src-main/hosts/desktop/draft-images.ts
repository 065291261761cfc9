import { join } from "node:path";
import type { App } from "#main/app";
import type { Feature } from "#main/feature";
import { replaceEntry } from "#main/files/replace-file";
import { readTextFile } from "#main/files/text-file";
import { draftImages } from "#shared/features/desktop";

/** The images of unsent messages. They have their own file, because the window's state is written on every keystroke. */
export function draftImagesFeature({ paths }: App): Feature {
  const path = join(paths.data, "draft-images.json");
  let saving = Promise.resolve();
  return {
    commands: {
      "desktop.draftImages": () =>
        saving
          .then(async () => draftImages.parse(JSON.parse((await readTextFile(path, Infinity)) ?? "{}")))
          .catch(() => ({})),
      "desktop.saveDraftImages"({ images }) {
        const saved = saving.then(() => replaceEntry(path, JSON.stringify(images), { mode: 0o600 }));
        saving = saved.catch(() => {});
        return saved;
      },
    },
  };
}

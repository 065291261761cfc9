import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import type { App } from "#main/app";
import { isInside } from "#main/paths";
import { guardedNow } from "#main/policy/sandbox/baseline";
import { type Layer, resolveLayers } from "#main/settings/layers";
import { absolutePath } from "#main/tools/real-path";
import { itemKind, type ItemKind } from "#shared/features/workspace";
import type { Settings } from "#shared/settings";
import { ancestorsOf, repoTopOf } from "../ancestors";
import type { Located, Reader } from "./reader";
import { type Places, sources } from "./sources";

/** Whose something is. */
export interface Provenance {
  source: string;
  level: "project" | "user";
  /** For a project's things: the folder that they belong to, which their links and imports need trust to leave. */
  base?: string;
}

export interface Location extends Located {
  kind: ItemKind;
  from: Provenance;
}

/** What a folder above the opened one may add. Nothing of it runs. */
const inherited: ItemKind[] = ["context", "rule", "skill", "command", "agent"];

/** Every file or folder that holds something for `folder`, highest priority first. */
export async function findLocations(
  app: App,
  folder: string,
  repo: readonly Layer[],
  reader: Reader,
): Promise<Location[]> {
  const home = await realpath(app.paths.home).catch(() => app.paths.home);
  const { enabledProviders } = app.settings.current;
  const search = (root: string, places: Places, kinds: ItemKind[], from: Provenance) =>
    kinds.flatMap((kind) =>
      (places[kind] ?? []).map(async (path) => {
        const found = await reader.find(root, path, from.base);
        return found && { ...found, kind, from };
      }),
    );
  const folders = foldersAround(folder, home);
  const searches = sources.flatMap(({ id: source, project, home: own, native }) => [
    // In the home folder itself, `.omp` and the like are the user's and not a project's.
    ...(folder === home && source !== "folder" ? [] : folders).flatMap((base) =>
      search(base, project, base === folder ? itemKind.options : inherited, { source, level: "project", base }),
    ),
    ...search(home, own, native || enabledProviders.includes(source) ? itemKind.options : ["mcp"], {
      source,
      level: "user",
    }),
  ]);
  const repoValues = resolveLayers(repo).values;
  const named = [
    ...namedBySettings(repoValues, folder, { source: "settings", level: "project", base: folder }),
    ...namedBySettings(app.settings.current, app.paths.config, { source: "settings", level: "user" }),
  ];
  const found = (await Promise.all([...named, ...searches])).filter((location) => location !== undefined);
  // Trust, by flag too, does not reach what a sandboxed command may have planted.
  const isGuarded = guardedNow(app);
  return found.filter((location) => !isGuarded(location));

  function namedBySettings(values: Settings, root: string, from: Provenance) {
    const lists = [
      ["skill", values["skills.customDirectories"]],
      ["extension", values.extensions],
    ] as const;
    return lists.flatMap(([kind, paths]) =>
      paths.map(async (given) => {
        const path = absolutePath(given, root, home);
        if ((!from.base || isInside(from.base, path)) && !existsSync(path))
          reader.problems.push({ path, message: "The settings name it, but it does not exist." });
        const found = await reader.locate(path, from.base);
        return found && { ...found, kind, from };
      }),
    );
  }
}

/** The folder, and those above it that are in its repo or under the user's home. Nearest first. */
function foldersAround(folder: string, home: string): string[] {
  const chain = [folder, ...ancestorsOf(folder)];
  const top = repoTopOf(folder) ?? folder;
  return chain.filter((path) => path === folder || (path !== home && (isInside(top, path) || isInside(home, path))));
}

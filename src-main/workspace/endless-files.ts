import { glob, lstat, readdir, stat } from "node:fs/promises";
import { devNull } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { pathsFrom } from "#main/paths";
import { ancestorsOf, repoTopOf } from "./ancestors";
import { rulesFinder } from "./checkpoints/ignore-rules";
import { gitFileText, gitFoldersOf } from "./git-folders";

/** A program at work in a folder. */
export interface Reading {
  program: "git" | "ripgrep";
  folder: string;
  env: NodeJS.ProcessEnv;
}

/** What each program reads in every folder, and in a repo's own. Of the first, git follows no link. */
const read = {
  git: {
    inFolders: [".gitignore", ".gitattributes", ".gitmodules", ".mailmap"],
    inRepos: [
      "*HEAD",
      "COMMIT_EDITMSG",
      "commondir",
      "config",
      "index",
      "packed-refs",
      "shallow",
      "{info,logs,objects/info,refs}/**",
    ],
    statOf: lstat,
  },
  ripgrep: { inFolders: [".gitignore", ".ignore", ".rgignore"], inRepos: ["commondir", "info/exclude"], statOf: stat },
};

/** A FIFO or device among the files that the program reads wherever it goes from its folder. */
export async function endlessFileAround(reading: Reading): Promise<string | undefined> {
  const { program, folder } = reading;
  const folders = program === "git" ? [repoTopOf(folder) ?? folder] : [folder, ...ancestorsOf(folder)];
  const found = await Promise.all(folders.map((each) => endlessIn(each, reading)));
  return found.find(Boolean) ?? endlessAmong(await userFiles(reading));
}

/** One in a subfolder that is not ignored, shallowest first. */
export async function endlessFileBelow(reading: Reading, signal: AbortSignal): Promise<string | undefined> {
  const { program, folder } = reading;
  const top = repoTopOf(folder) ?? folder;
  const rulesIn = rulesFinder({ top, inGit: false, excludeFiles: [], tracked: [] });
  const folders = [program === "git" ? top : folder];
  for (const each of folders) {
    signal.throwIfAborted();
    const entries = await readdir(each, { withFileTypes: true }).catch(() => []);
    const isSuspect = entries.some(
      (entry) => entry.name === ".git" || (!entry.isFile() && read[program].inFolders.includes(entry.name)),
    );
    const found = isSuspect && (await endlessIn(each, reading));
    if (found) return found;
    for (const entry of entries.filter((inner) => inner.isDirectory() && inner.name !== ".git")) {
      const path = join(each, entry.name);
      if (!rulesIn(each).ignores(path, true)) folders.push(path);
    }
  }
  return undefined;
}

async function endlessIn(folder: string, { program, env }: Reading): Promise<string | undefined> {
  const { inFolders, inRepos, statOf } = read[program];
  const own = inFolders.map((name) => join(folder, name));
  const kept: string[] = [];
  for (const cwd of new Set(Object.values(await gitFoldersOf(folder))))
    for await (const name of glob(inRepos, { cwd })) kept.push(join(cwd, name));
  return (await endlessAmong(own, statOf)) ?? endlessAmong(await withNamedFiles(kept, env));
}

function userFiles({ program, env }: Reading): Promise<string[]> {
  const { home } = pathsFrom(env);
  const folder = join(env.XDG_CONFIG_HOME || join(home, ".config"), "git");
  const names = ["config", "ignore", ...(program === "git" ? ["attributes"] : [])];
  return withNamedFiles([join(home, ".gitconfig"), ...names.map((name) => join(folder, name))], env);
}

/** Adds the files that git's config files, among `paths`, name in turn. */
async function withNamedFiles(paths: string[], env: NodeJS.ProcessEnv): Promise<string[]> {
  const configs = paths.filter((path) => basename(path).endsWith("config"));
  const named = configs.map(async (config) =>
    [
      ...(await gitFileText(config)).matchAll(
        /^[ \t]*(?:excludesfile|attributesfile|path)[ \t]*=[ \t"]*([^"\r\n]+)/gim,
      ),
    ].map(([, path = ""]) => resolve(dirname(config), path.trim().replace(/^~/, pathsFrom(env).home))),
  );
  return [...paths, ...(await Promise.all(named)).flat()];
}

async function endlessAmong(paths: string[], statOf = stat): Promise<string | undefined> {
  const [empty, ...found] = await Promise.all([devNull, ...paths].map((path) => statOf(path).catch(() => undefined)));
  return paths.find((_, index) => {
    const stats = found[index];
    // A link to /dev/null is a usual way to empty a file.
    return stats?.isFIFO() || stats?.isBlockDevice() || (stats?.isCharacterDevice() && stats.rdev !== empty?.rdev);
  });
}

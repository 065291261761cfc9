import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { App } from "#main/app";
import { isInside } from "#main/paths";
import { askGit } from "../git";
import { findRepository } from "../project";
import type { Repo } from "./ignore-rules";

/** Asks git what it ignores beyond .gitignore files. Without git, or outside a repo, those files are all there is. */
export async function describeRepo(app: App, folder: string): Promise<Repo> {
  const options = { cwd: folder, env: app.host.env };
  const ask = (...args: string[]) => askGit(args, options).catch(() => "");
  const [repository, ignoredItself, configured, tracked] = await Promise.all([
    findRepository(options),
    ask("check-ignore", "."),
    ask("config", "--path", "core.excludesFile"),
    ask("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"),
  ]);
  // A project may lie in a home folder whose repo of dotfiles ignores everything.
  const ownsFolder = repository && isInside(repository.top, folder) && (repository.top === folder || !ignoredItself);
  if (!ownsFolder) return { top: folder, inGit: false, excludeFiles: [], tracked: [] };

  const usual = join(app.host.env.XDG_CONFIG_HOME || join(app.paths.home, ".config"), "git", "ignore");
  const excludeFiles = [resolve(folder, configured.trim() || usual), join(repository.commonDir, "info", "exclude")];
  return {
    top: repository.top,
    inGit: true,
    excludeFiles: await Promise.all(excludeFiles.map((file) => realpath(file).catch(() => file))),
    tracked: tracked
      .split("\0")
      .filter(Boolean)
      .map((path) => join(folder, path)),
  };
}

import { hash } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import type { App } from "#main/app";
import type { PathWatcher } from "#main/files/path-watcher";
import type { Layer } from "#main/settings/layers";
import { absolutePath } from "#main/tools/real-path";
import { namedModels } from "#main/workspace/agents";
import type { Scan } from "#main/workspace/discovery/scan";
import { repoPrograms } from "#main/workspace/git";
import { findRepository } from "#main/workspace/project";
import type { Supply } from "#shared/features/workspace";
import { limits } from "#shared/limits";
import { settingKeys, settingTable } from "#shared/settings";

/** A supply, with a fingerprint that changes whenever what it would do changes. */
export interface Supplied extends Omit<Supply, "isNew"> {
  fingerprint: string;
}

export function digestOf(value: unknown): string {
  return hash("sha256", JSON.stringify(value));
}

/** `unseen` is what matters about it besides its lines, such as its code. With no lines, there is nothing to trust. */
function supplied(kind: Supply["kind"], path: string, lines: string[], unseen?: unknown): Supplied[] {
  return lines.length > 0 ? [{ kind, path, lines, fingerprint: digestOf([kind, path, lines, unseen]) }] : [];
}

/** Everything that a folder supplies which would run, loosen a guard or read outside it. Runs none of it. */
export async function listSupplies(
  app: App,
  folder: string,
  scan: Scan,
  configs: readonly Layer[],
  watcher: PathWatcher,
): Promise<Supplied[]> {
  const code = (["extension", "tool"] as const).flatMap((kind) =>
    scan[`${kind}s`]
      .filter(({ from }) => from.level === "project")
      .flatMap(({ path, imports, digest }) =>
        supplied(
          kind,
          path,
          ["Runs with all your rights", ...imports.map((file) => `Imports ${relative(folder, file)}`)],
          digest,
        ),
      ),
  );
  const models = scan.agents
    .filter(({ from }) => from.level === "project")
    .flatMap((agent) =>
      supplied(
        "config",
        agent.path,
        namedModels(agent).map((model) => `model: ${model}`),
      ),
    );
  const outside = [...Map.groupBy(scan.escapes, ({ from }) => from)].flatMap(([from, escapes]) =>
    supplied("outside", from, [...new Set(escapes.map(({ to }) => to))].sort()),
  );
  const [servers, git] = await Promise.all([mcpSupplies(scan, folder), gitSupplies(app, folder, watcher)]);
  return [
    ...code,
    ...servers,
    ...configs.flatMap(configSupplies),
    ...models,
    ...git,
    ...outside.sort((a, b) => a.path.localeCompare(b.path)),
  ];
}

function configSupplies({ origin, values }: Layer): Supplied[] {
  const keys = settingKeys.filter((key) => values[key] !== undefined && settingTable[key].repo !== "none");
  const lines = keys.map((key) => `${key}: ${settingTable[key].secret ? "(a secret)" : JSON.stringify(values[key])}`);
  return supplied(
    "config",
    origin.where ?? "",
    lines,
    keys.map((key) => values[key]),
  );
}

async function mcpSupplies(scan: Scan, folder: string): Promise<Supplied[]> {
  const files = scan.mcp.filter(({ from }) => from.level === "project");
  const lists = files.map(async ({ path, text, from }) => {
    const { describeServers } = await import("#main/mcp/sources");
    return supplied("mcp", path, await describeServers({ path, text, ...from }, folder));
  });
  return (await Promise.all(lists)).flat();
}

async function gitSupplies(app: App, folder: string, watcher: PathWatcher): Promise<Supplied[]> {
  const options = { cwd: folder, env: app.host.env };
  watcher.path(join(folder, ".git", "config"));
  const [repository, programs] = await Promise.all([findRepository(options), repoPrograms(options).catch(() => [])]);
  if (!repository) return [];
  const config = join(repository.commonDir, "config");
  watcher.path(config);
  const named = programs.findLast(([key]) => key === "core.hookspath")?.[1];
  const hooksFolder = named ? absolutePath(named, repository.top, app.paths.home) : join(repository.commonDir, "hooks");
  watcher.path(hooksFolder);
  watcher.entries(hooksFolder);
  const hooks = await readHooks(hooksFolder);
  const lines = programs
    .filter(([key, value]) => key !== "core.hookspath" && !/^(true|false|)$/.test(value))
    .map(([key, value]) => `${key} = ${value}`);
  return [
    ...supplied("git", config, lines),
    ...supplied(
      "git",
      hooksFolder,
      hooks.map(({ name }) => `Hook ${name}`),
      hooks,
    ),
  ];
}

async function readHooks(folder: string): Promise<{ name: string; content: string }[]> {
  // No hook has a dot in its name, which rules out git's samples.
  const names = (await readdir(folder).catch(() => [])).filter((name) => !name.includes(".")).sort();
  const hooks = [];
  for (const name of names) {
    const stats = await stat(join(folder, name)).catch(() => undefined);
    if (!stats?.isFile() || (process.platform !== "win32" && (stats.mode & 0o111) === 0)) continue;
    const content =
      stats.size > limits.projectFileBytes
        ? `${stats.ctimeMs}`
        : await readFile(join(folder, name), "base64").catch(() => "");
    hooks.push({ name, content });
  }
  return hooks;
}

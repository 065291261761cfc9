import { basename, relative } from "node:path";
import type { App } from "#main/app";
import type { Awaitable } from "#main/feature";
import type { Layer } from "#main/settings/layers";
import type { Problem } from "#shared/features/settings";
import type { ItemKind } from "#shared/features/workspace";
import { limits } from "#shared/limits";
import { type AgentDefinition, parseAgent } from "../agents";
import { parseRule, type Rule } from "../rules/rule";
import { parseSkill, type Skill } from "../skills";
import { parseCommand, parseTomlCommand, type SlashFile } from "../slash-files";
import { type ContextFile, parseContext, readContextFiles } from "./context-files";
import { findLocations, type Location, type Provenance } from "./locations";
import { type CodeModule, findModules, readModule } from "./modules";
import type { Located, Reader } from "./reader";

export type Found<Thing> = Thing & { name: string; path: string; from: Provenance };

/** Everything on disk for one folder, highest priority first, before settings and trust have had their say. */
export interface Scan {
  system: Found<{ text: string }>[];
  context: ContextFile[];
  rules: Found<Rule>[];
  skills: Found<Skill>[];
  commands: Found<SlashFile>[];
  agents: Found<AgentDefinition>[];
  extensions: Found<CodeModule>[];
  tools: Found<CodeModule>[];
  mcp: Found<{ text: string }>[];
  escapes: Reader["escapes"];
  problems: Problem[];
}

type Read<Thing> = (file: Located, name: string) => Promise<Thing | undefined>;

export async function scan(app: App, folder: string, repo: readonly Layer[], reader: Reader): Promise<Scan> {
  const locations = await findLocations(app, folder, repo, reader);

  async function collect<Thing extends object>(
    kind: ItemKind,
    find: (location: Location) => Promise<Located[]>,
    read: Read<Thing>,
  ) {
    const lists = locations
      .filter((location) => location.kind === kind)
      .map(async (location) => {
        const things = (await find(location)).map(async (file) => {
          const name = nameOf(file, location);
          const thing = await read(file, name);
          return thing && { name, ...thing, path: file.path, from: location.from };
        });
        return (await Promise.all(things)).filter((thing) => thing !== undefined);
      });
    return (await Promise.all(lists)).flat();
  }
  const files = (pattern: RegExp) => async (location: Location) =>
    location.isFolder ? reader.walk(location, pattern, location.from.base) : [location];
  const modules = (kind: ItemKind) =>
    collect(
      kind,
      (location) => findModules(location, reader),
      (file) => readModule(file, reader),
    );

  const [system, context, rules, skills, commands, agents, extensions, tools, mcp] = await Promise.all([
    collect("system", oneFile, (file) => reader.read(file, parseContext)),
    readContextFiles(inReadingOrder(locations), reader, app.paths.home),
    collect("rule", files(/\.(mdc?|markdown)$/i), (file) => reader.read(file, parseRule)),
    collect(
      "skill",
      (location) => findSkills(location, reader),
      async (file, name) => {
        const skill = await reader.read(file, parseSkill);
        return skill && { ...skill, name: skill.name ?? name.replace(/(^|:)skill$/i, "") };
      },
    ),
    collect("command", files(/\.(md|toml)$/i), (file) =>
      reader.read<Awaitable<SlashFile>>(file, /\.toml$/i.test(file.path) ? parseTomlCommand : parseCommand),
    ),
    collect("agent", files(/(?<!readme)\.md$/i), (file) => reader.read(file, parseAgent)),
    modules("extension"),
    modules("tool"),
    collect("mcp", oneFile, (file) =>
      reader.read(file, asText, basename(file.path) === ".claude.json" ? limits.claudeFileBytes : limits.configBytes),
    ),
  ]);
  const problems = reader.problems.toSorted((a, b) => a.path.localeCompare(b.path));
  return {
    system,
    context,
    rules,
    skills,
    commands,
    agents,
    extensions,
    tools,
    mcp,
    escapes: reader.escapes,
    problems,
  };
}

const oneFile = async (location: Location) => (location.isFolder ? [] : [location]);
const asText = (text: string) => ({ text });

/** `git/sync.md` under a folder of commands is `git:sync`. */
function nameOf(file: Located, location: Location): string {
  const path = location.isFolder ? relative(location.path, file.path) : basename(file.path).replace(/^\./, "");
  return path.replace(/(\.(instructions|prompt))?\.\w+$/i, "").replace(/[/\\]/g, ":");
}

async function findSkills(location: Location, reader: Reader): Promise<Located[]> {
  const { base } = location.from;
  const folders = (await reader.children(location, base)).filter((child) => child.isFolder);
  const files = await Promise.all(folders.map((folder) => reader.find(folder.path, "SKILL.md", base)));
  return files.filter((file) => file !== undefined);
}

/** The farthest folder first and the user's own last, since later words weigh more. */
function inReadingOrder(locations: Location[]): Location[] {
  const rank = ({ from }: Location) => from.base?.length ?? Number.MAX_SAFE_INTEGER;
  return locations.filter(({ kind }) => kind === "context").sort((a, b) => rank(a) - rank(b));
}

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { devNull } from "node:os";
import { delimiter, join } from "node:path";
import { isInside } from "#main/paths";
import { findProgram } from "#main/processes/programs";
import { limits } from "#shared/limits";
import { watchForStall } from "./stalls";

export interface GitOptions {
  cwd: string;
  /** The host's environment, with any of git's own variables, such as `GIT_INDEX_FILE`, added. */
  env: NodeJS.ProcessEnv;
  /** Lets git run what the repo supplies: hooks, filters, diff drivers and the like. */
  trusted?: boolean;
  input?: string | Uint8Array;
  signal?: AbortSignal;
}

export class GitError extends Error {
  constructor(
    message: string,
    /** Undefined when git did not run to its end. */
    readonly exitCode: number | undefined,
    readonly stdout: string,
  ) {
    super(message);
  }
}

type Config = [key: string, value: string];

const alwaysOff: Config[] = [
  ["core.fsmonitor", "false"],
  ["core.hooksPath", devNull],
  ["submodule.recurse", "false"],
  ["log.showSignature", "false"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];

/** Keys that name a program, and the harmless value that stands in when a repo sets one. */
const programKeys: [RegExp, string][] = [
  [/^filter\..+\.(clean|smudge|process)$/s, ""],
  [/^merge\..+\.driver$/s, "git merge-file %A %O %B"],
  [/^diff\.(external|.+\.(command|textconv))$/s, ""],
  [/^gpg\.(.+\.)?(program|defaultkeycommand)$/s, "false"],
  // git-lfs reads these, and the user's own config may well make git run that.
  [/^lfs\.(extension\..+\.(clean|smudge)|customtransfer\..+\.path)$/s, "false"],
  [/^(core|sequence)\.editor$/, "false"],
  [/^core\.(fsmonitor|sshcommand|askpass|gitproxy|alternaterefscommand)$/, ""],
  [
    /^(credential\.(.+\.)?helper|trailer\..+\.(cmd|command)|hook\..+\.command|remote\..+\.(uploadpack|receivepack))$/s,
    "",
  ],
];

/** These never pass a file through a filter or a driver, so there is no need to look for any. */
const plumbing = new Set([
  "rev-parse",
  "config",
  "init",
  "symbolic-ref",
  "update-ref",
  "for-each-ref",
  "ls-tree",
  "mktree",
  "check-ignore",
]);
const showsDiffs = new Set(["diff", "log", "show"]);
/** These ask each submodule for its state, under that submodule's own config. */
const entersSubmodules = new Set([
  "status",
  "diff",
  "diff-files",
  "diff-index",
  "add",
  "commit",
  "stash",
  "checkout",
  "merge",
  "cherry-pick",
]);

/** Runs git and gives its output. Unless `trusted`, nothing that the repo supplies is run. Throws a `GitError`. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString();
}

export async function gitBytes(args: string[], options: GitOptions): Promise<Buffer> {
  if (options.trusted) return run(args, options, []);
  const at = args.findIndex(
    (arg, index) => !arg.startsWith("-") && !/^(-[cC]|--git-dir|--work-tree)$/.test(args[index - 1] ?? ""),
  );
  const command = args[at] ?? "";
  const standIns = plumbing.has(command)
    ? []
    : await standInsFor(args.slice(0, at), options, entersSubmodules.has(command));
  const safeArgs = showsDiffs.has(command) ? args.toSpliced(at + 1, 0, "--no-ext-diff", "--no-textconv") : args;
  return run(safeArgs, options, [...standIns, ...alwaysOff]);
}

/** For a question that git answers at once, unless something like a dead network drive holds it up. */
export function askGit(args: string[], options: GitOptions): Promise<string> {
  const signal = AbortSignal.any([AbortSignal.timeout(limits.gitQueryMs), options.signal ?? []].flat());
  return git(args, { ...options, signal });
}

/** The entries of a repo's own config, includes followed, that make git run a program. */
export async function repoPrograms(options: GitOptions, globalArgs: string[] = []): Promise<Config[]> {
  const listed = await askGit([...globalArgs, "config", "--list", "--show-scope", "-z"], {
    ...options,
    input: undefined,
  });
  return [...listed.matchAll(/([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g)]
    .filter(([, scope]) => scope === "local" || scope === "worktree")
    .map(([, , key = "", value = ""]): Config => [key, value])
    .filter(([key]) => key === "core.hookspath" || programKeys.some(([pattern]) => pattern.test(key)));
}

/** `core.hooksPath` as the user's own git has it, from whichever config. Empty if it is not set. */
export async function hooksPath(options: GitOptions): Promise<string> {
  // Reading a setting runs nothing, and an untrusted call would get Corvid's own value.
  const args = ["config", "--get", "-z", "--default=", "core.hooksPath"];
  return (await askGit(args, { ...options, trusted: true })).slice(0, -1);
}

async function standInsFor(globalArgs: string[], options: GitOptions, withSubmodules: boolean): Promise<Config[]> {
  const [programs, inner] = await Promise.all([
    repoPrograms(options, globalArgs),
    withSubmodules ? submoduleStandIns(globalArgs, options) : [],
  ]);
  const own = programs.flatMap(([key]): Config[] => {
    const standIn: Config = [key, programKeys.find(([pattern]) => pattern.test(key))?.[1] ?? ""];
    return key.startsWith("filter.") ? [standIn, [key.replace(/\w+$/, "required"), "false"]] : [standIn];
  });
  return [...own, ...inner];
}

/** The paths that the index names as repos of their own, from `cwd`. `git status` runs git in each. */
export async function gitlinks(options: GitOptions, globalArgs: string[] = []): Promise<string[]> {
  const args = [...globalArgs, "ls-files", "--stage", "-z", ":/"];
  const index = await run(args, { ...options, input: undefined }, alwaysOff);
  return [...index.toString().matchAll(/(?:^|\0)160000 \w+ \d\t([^\0]+)/g)].map(([, path = ""]) => path);
}

async function submoduleStandIns(globalArgs: string[], options: GitOptions): Promise<Config[]> {
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...env } = options.env;
  const found: Config[] = [];
  for (const path of await gitlinks(options, globalArgs).catch(() => [])) {
    const cwd = await realpath(join(options.cwd, path)).catch(() => undefined);
    // A link back up the tree is no submodule, and following it would never end.
    if (!cwd || cwd.length <= options.cwd.length || !existsSync(join(cwd, ".git"))) continue;
    found.push(...(await standInsFor([], { ...options, cwd, env }, true)));
  }
  return found;
}

const gitPrograms = new Map<string, string>();

/** PATH may lead into the repo, as an active virtualenv does, and a sandboxed command could put a `git` there. */
function gitProgram(cwd: string, { PATH = "" }: NodeJS.ProcessEnv): string {
  const outside = () => PATH.split(delimiter).filter((folder) => !isInside(cwd, folder));
  const program = gitPrograms.get(PATH) ?? findProgram("git", { PATH: outside().join(delimiter) });
  // Windows cannot start a .cmd shim without a shell.
  if (!program || /\.(cmd|bat)$/.test(program)) return "git";
  gitPrograms.set(PATH, program);
  return program;
}

async function run(args: string[], options: GitOptions, config: Config[]): Promise<Buffer> {
  const { cwd, env, trusted, input } = options;
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const fullEnv: NodeJS.ProcessEnv = {
    ...env,
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_CONFIG_COUNT: String(first + config.length),
  };
  // A partial clone fetches missing objects by itself, through a transport that its config chooses.
  if (!trusted) fullEnv.GIT_ALLOW_PROTOCOL = "none";
  // Unlike `-c`, these variables can carry a key with "=" in it.
  config.forEach(([key, value], index) => {
    fullEnv[`GIT_CONFIG_KEY_${first + index}`] = key;
    fullEnv[`GIT_CONFIG_VALUE_${first + index}`] = value;
  });
  using stall = watchForStall({ program: "git", folder: cwd, env }, options.signal);
  const { signal } = stall;
  return await new Promise((resolve, reject) => {
    // `-C` rather than a working directory, in which Windows would look for a git.exe first.
    const child = execFile(
      gitProgram(cwd, env),
      ["-C", cwd, ...args],
      { env: fullEnv, signal, encoding: "buffer", maxBuffer: limits.gitOutputBytes, windowsHide: true },
      (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        if (signal.aborted) return reject(signal.reason);
        const reason =
          error.code === "ENOENT" ? "git was not found. Install it and try again." : stderr.toString().trim();
        reject(
          new GitError(
            reason || error.message,
            typeof error.code === "number" ? error.code : undefined,
            stdout.toString(),
          ),
        );
      },
    );
    // git may exit without reading its input; its exit code tells the rest.
    child.stdin?.on("error", () => {}).end(input);
  });
}

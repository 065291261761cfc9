import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import {
  encodeSandboxedCommand,
  generateProxyEnvVars,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js";
import pLimit from "p-limit";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import { bashPath, quoted } from "#main/processes/programs";
import { scratchOf } from "../places";
import { type Bounds, holdBounds, lookingBounds, prepareBounds } from "./bounds";
import { type Network, networkOf } from "./network";
import type { Guard } from "./planted";
import { linuxPrograms, sandboxProblem } from "./status";

/** A sandbox made ready for one command. */
export interface Sandbox {
  /** A bash script that runs the command given as `$1` inside it. */
  script: string;
  /** The hosts that the command was kept from. */
  refusedHosts: Set<string>;
  guard: Guard;
  /** Whether a path that it mounts has gone since, as a subagent's worktree may. It then does not start. */
  isStale: () => boolean;
  release: () => Promise<void>;
}

const secretName =
  /(^|_)(API_?KEY|ACCESS_KEY|PRIVATE_KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS)(_|$)|^SSH_AUTH_SOCK$/i;

/** Package managers cannot write to their usual caches from inside. */
const cacheVariables = {
  npm_config_cache: "npm",
  YARN_CACHE_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOCACHE: "go-build",
};

/** Each of these calls home would ask the user about a host, in the middle of work that needs none. */
const noCallsHome = [
  "npm_config_update_notifier=false",
  "NO_UPDATE_NOTIFIER=1",
  "PIP_DISABLE_PIP_VERSION_CHECK=1",
  "NEXT_TELEMETRY_DISABLED=1",
  "CHECKPOINT_DISABLE=1",
  "DO_NOT_TRACK=1",
];

/** The command travels in a variable, so that a profile serves any command and quoting does not multiply its size. */
const runCommand = 'eval "unset CORVID_COMMAND; $CORVID_COMMAND"';

const loadLinuxParts = () => import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js");

export async function prepareSandbox(session: Session): Promise<void> {
  const network = sandboxProblem(session.app, session.settings).then((problem) =>
    problem ? undefined : networkOf(session),
  );
  await Promise.all([network, prepareBounds(session), process.platform === "linux" && loadLinuxParts()]);
}

/**
 * Like `Sandbox.script`, for a program that only looks at the folder, such as a language server.
 * It has no network, and writes nowhere but in caches.
 */
export async function lookingScript(session: Session, env: NodeJS.ProcessEnv): Promise<string> {
  const { cache } = scratchOf(session);
  const own = { TMPDIR: "", CARGO_TARGET_DIR: "cargo-target", GOPLSCACHE: "gopls" };
  const variables = Object.entries({ ...cacheVariables, ...own }).map(([name, to]) => `${name}=${join(cache, to)}`);
  const profile = await profileFor(session, lookingBounds(session), variables);
  return scriptFor(profile, env, variables);
}

/** `mayConnect` is asked once for each host, and throws to refuse. */
export async function openSandbox(
  session: Session,
  env: NodeJS.ProcessEnv,
  mayConnect: (url: string) => Promise<unknown>,
): Promise<Sandbox> {
  const id = randomUUID();
  const network = await networkOf(session);
  const { bounds, guard } = await holdBounds(session);
  const variables = variablesFor(session, network, id);
  const profile = await profileFor(session, bounds, variables, network).catch(async (error: unknown) => {
    await guard.release();
    throw error;
  });

  const refusedHosts = new Set<string>();
  const answers = new Map<string, Promise<boolean>>();
  const decide = (url: string) =>
    mayConnect(url).then(
      () => true,
      () => !refusedHosts.add(new URL(url).host),
    );
  network.gates.set(id, (url) => answers.getOrInsertComputed(url, decide));

  return {
    script: scriptFor(profile, env, variables),
    refusedHosts,
    guard,
    isStale: () => !bounds.readOnly.every(existsSync),
    async release() {
      network.gates.delete(id);
      await guard.release();
    },
  };
}

function scriptFor(profile: string, env: NodeJS.ProcessEnv, variables: string[]): string {
  const secrets = Object.keys(env).filter((name) => secretName.test(name));
  return `unset -v ${quoted(secrets)}\nexport CORVID_COMMAND="$1" ${quoted(variables)}\nexec ${profile}`;
}

function profileFor(session: Session, bounds: Bounds, variables: string[], network?: Network): Promise<string> {
  return process.platform === "linux"
    ? bubblewrap(session, bounds, network)
    : seatbelt(session, bounds, variables, network);
}

function variablesFor(session: Session, { port, token }: Network, id: string): string[] {
  const { temp, cache } = scratchOf(session);
  return [
    ...generateProxyEnvVars(port, undefined, undefined, token, true, encodeSandboxedCommand(id)),
    // The library leaves out private addresses too, which would put a company's package registry out of reach.
    ...["NO_PROXY", "no_proxy"].map((name) => `${name}=localhost,127.0.0.1,::1`),
    "NODE_USE_ENV_PROXY=1",
    ...noCallsHome,
    `TMPDIR=${temp}`,
    ...Object.entries(cacheVariables).map(([name, folder]) => `${name}=${join(cache, folder)}`),
  ];
}

/** In the library's terms. Its literal lists take a path such as `app/[id]` as it is. */
function restrictions({ writable, readOnly, hidden, visible }: Bounds) {
  return {
    readConfig: { denyOnly: [], literalDenyOnly: hidden, literalAllowWithinDeny: visible },
    writeConfig: { allowOnly: [], literalAllowOnly: writable, denyWithinAllow: [], literalDenyWithinAllow: readOnly },
  };
}

/** How the library begins a profile that is too long for a command line, and that it therefore keeps in a file. */
const opensProfile = /^(\/bin\/sh -c '[^']*' srt-args \/proc\/\d+\/fd\/\d+ )?/;

/** Making a profile takes about as long as running a short command, and bounds seldom change. */
const lastProfile = owned((_session: Session) => ({ key: "", profile: "" }));

/**
 * The library's `SandboxManager` is one per process, guards the process's working folder, and puts stand-ins there
 * that `git add` trips over. Its parts, used here, take all of that as arguments.
 */
async function bubblewrap(session: Session, bounds: Bounds, network: Network | undefined): Promise<string> {
  const last = lastProfile(session);
  const key = JSON.stringify([bounds, network?.entry]);
  if (last.key === key) return last.profile;
  const [library, { bwrap }] = await Promise.all([loadLinuxParts(), linuxPrograms(session.app)]);
  const { readConfig, writeConfig } = restrictions(bounds);
  const helper = `@anthropic-ai/sandbox-runtime/vendor/seccomp/${process.arch}/apply-seccomp`;
  const wrapped = await withSystemPath(() =>
    library.wrapCommandWithSandboxLinux({
      command: runCommand,
      needsNetworkRestriction: !network,
      readConfig,
      // This only turns off its search of the process's working folder; `allowOnly` still holds.
      writeConfig: { ...writeConfig, allowByDefault: true },
      binShell: bashPath(session.app.host.env),
      bwrapPath: bwrap,
      seccompConfig: { applyPath: createRequire(import.meta.url).resolve(helper) },
    }),
  );
  // Once on its session's private network, a command may no longer open this process's files.
  const profile = wrapped.replace(opensProfile, (opening) => `${opening}${quoted(network?.entry ?? [])} `);
  Object.assign(last, { key, profile });
  return profile;
}

const inTurn = pLimit(1);

/** The library runs `which` from this process's PATH, which may lead into a repo, as an active virtualenv does. */
function withSystemPath(work: () => string | Promise<string>): Promise<string> {
  return inTurn(async () => {
    const { PATH = "" } = process.env;
    process.env.PATH = `/usr/bin:/bin:${PATH}`;
    try {
      return await work();
    } finally {
      process.env.PATH = PATH;
    }
  });
}

const devices = ["stdout", "stderr", "fd", "null", "tty", "dtracehelper"].map((name) => `/dev/${name}`);

async function seatbelt(session: Session, bounds: Bounds, variables: string[], network?: Network): Promise<string> {
  const library = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js");
  return withSystemPath(() =>
    library.wrapCommandWithSandboxMacOS({
      ...restrictions({ ...bounds, writable: [...bounds.writable, ...devices] }),
      // Here the library sets variables of its own, after ours.
      command: `export ${quoted(variables)}; ${runCommand}`,
      needsNetworkRestriction: true,
      httpProxyPort: network?.port,
      proxyAuthToken: network?.token,
      allowLocalBinding: network !== undefined,
      binShell: bashPath(session.app.host.env),
    }),
  );
}

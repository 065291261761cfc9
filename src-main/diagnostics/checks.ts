import { setTimeout as delay } from "node:timers/promises";
import type { App } from "#main/app";
import { sandboxProblem } from "#main/policy/sandbox/status";
import { readConfig, unknownKeysIn } from "#main/settings/config-file";
import { describeMisspelling } from "#main/settings/misspelling";
import { git } from "#main/workspace/git";
import type { Call } from "#shared/commands";
import type { McpServerInfo } from "#shared/features/mcp";
import { describeProblem } from "#shared/features/settings";
import { messageOf, plural } from "#shared/text";

/** `warn` is something that Corvid works without. The text of a `warn` or a `fail` says what to do. */
export interface Finding {
  level: "ok" | "warn" | "fail";
  text: string;
}

export interface Subject {
  app: App;
  call: Call;
  folder: string;
}

const ok = (text: string): Finding => ({ level: "ok", text });
const warn = (text: string): Finding => ({ level: "warn", text });
const fail = (text: string): Finding => ({ level: "fail", text });

const checks = { Settings: settings, Model: model, Memory: memory, MCP: mcp, Git: gitProgram, Sandbox: sandbox };

/** Starts every check at once. One that throws has failed, for that reason. */
export function startChecks(subject: Subject): { name: string; findings: Promise<Finding[]> }[] {
  return Object.entries(checks).map(([name, check]) => ({
    name,
    findings: check(subject).catch((error: unknown) => [fail(messageOf(error))]),
  }));
}

async function settings({ app, call, folder }: Subject): Promise<Finding[]> {
  const [problems, trust] = await Promise.all([call("workspace.problems", { folder }), call("trust.get", { folder })]);
  const findings = problems.map((problem) => warn(describeProblem(problem)));
  // Misspellings are among the problems. Only the doctor names the other keys, as a file copied from omp has many.
  const unknown = unknownKeysIn(await readConfig("user", app.settings.file)).filter((key) => !describeMisspelling(key));
  if (unknown.length > 0) {
    findings.push(
      warn(`${app.settings.file}: not a setting, and so ignored: ${unknown.join(", ")}. Check the spelling.`),
    );
  }
  if (trust.supplies.length > 0 && (trust.state === "untrusted" || trust.state === "changed")) {
    const files = plural(trust.supplies.length, "file");
    findings.push(
      warn(`This folder is not trusted, which holds back ${files}. Review it with /trust, or pass --trust.`),
    );
  }
  return findings.length > 0 ? findings : [ok(app.settings.file)];
}

async function model({ call, folder }: Subject): Promise<Finding[]> {
  const { problems } = await call("models.providers", {});
  const resolved = await call("models.resolve", { folder });
  if ("problem" in resolved) return [...problems.map(warn), fail(resolved.problem)];
  const { ms, callsTools } = await call("models.test", { model: resolved.ref });
  const answered = `${resolved.ref} answered in ${Math.round(ms)} ms`;
  const finding = callsTools ? ok(answered) : warn(`${answered}, but called no tool. Choose a model that can.`);
  return [finding, ...problems.map(warn)];
}

async function memory({ call, folder }: Subject): Promise<Finding[]> {
  const status = await call("memory.status", { folder });
  if (!status) return [ok("Off. Set memory.backend to local or hindsight to turn it on.")];
  if (status.destination.backend === "hindsight") {
    const { result, message } = await call("hindsight.test", { folder });
    if (result !== "ok") return [fail(message)];
  }
  const { memories, warning } = await call("memoryStats.get", { folder });
  const stuck = `${plural(status.stuck, "write")} could not be delivered. Retry or discard them in the Memory tab.`;
  return [
    ok(`${plural(memories, "memory", "memories")} in the ${status.destination.backend} backend`),
    ...(warning ? [warn(warning)] : []),
    ...(status.stuck > 0 ? [warn(stuck)] : []),
  ];
}

const serverStartMs = 30_000;

async function mcp({ call, folder }: Subject): Promise<Finding[]> {
  const deadline = AbortSignal.timeout(serverStartMs);
  for (;;) {
    const { servers, problems } = await call("mcp.list", { folder });
    if (deadline.aborted || !servers.some(({ status }) => status === "starting")) {
      const findings = [...servers.map(findingOn), ...problems.map(warn)];
      return findings.length > 0 ? findings : [ok("No servers are set up")];
    }
    await delay(50);
  }
}

function findingOn({ name, status, error, file, tools }: McpServerInfo): Finding {
  switch (status) {
    case "connected":
      return ok(`${name}: ${plural(tools.length, "tool")}`);
    case "disabled":
      return ok(`${name}: turned off`);
    case "needsSignIn":
      return fail(`${name}: sign in with /mcp signin ${name}`);
    case "starting":
    case "reconnecting":
    case "failed":
      return fail(
        `${name}: ${error ?? "It is still starting. If it is being downloaded, as by npx, try again in a minute."}${file ? `\nIt is declared in ${file}.` : ""}`,
      );
  }
}

async function gitProgram({ app, folder }: Subject): Promise<Finding[]> {
  const options = { cwd: folder, env: app.host.env };
  const version = (await git(["version"], options)).trim();
  // Older versions cannot merge a worktree, and most ignore GIT_CONFIG_COUNT, which shuts out a repo's own programs.
  if (version.localeCompare("git version 2.32", "en", { numeric: true }) < 0) {
    return [fail(`${version} is too old. Install 2.32 or later.`)];
  }
  const email = await git(["config", "user.email"], options).catch(() => "");
  return [
    ok(version),
    ...(email ? [] : [warn("Commits need an author. Set user.name and user.email with git config.")]),
  ];
}

async function sandbox({ app }: Subject): Promise<Finding[]> {
  const problem = await sandboxProblem(app, app.settings.current);
  return [problem ? warn(`${problem} Until then, commands ask first.`) : ok("Commands run in the sandbox")];
}

import { resolve } from "node:path";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { complete } from "#main/models/complete";
import { userEnvironment } from "#main/processes/environment";
import { repoTopOf } from "#main/workspace/ancestors";
import { checkpoints } from "#main/workspace/checkpoints/client";
import { git, type GitOptions } from "#main/workspace/git";
import instructions from "#resources/prompts/commit-message.md?raw";
import { shorten } from "#shared/text";

/** How much of a change the model is shown. */
const draftedFrom = { files: 60, chars: 40_000, requests: 5 };

async function gitOptions(app: App, session: Session): Promise<GitOptions> {
  const env = { ...(await userEnvironment(app)), GIT_LITERAL_PATHSPECS: "1" };
  return { cwd: session.cwd, env, trusted: session.toolSession.trusted, signal: session.scope.signal };
}

/** The session's changed files that differ from HEAD. */
export async function uncommitted(app: App, session: Session): Promise<string[]> {
  const options = await gitOptions(app, session);
  if (!repoTopOf(session.cwd))
    throw new Error("This folder is not in a git repository. Run `git init` in it, then commit.");
  const [top, status, files] = await Promise.all([
    git(["rev-parse", "--show-toplevel"], options),
    git(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"], options),
    checkpoints(app).call("changedFiles", { root: session.id, since: 0, folder: session.cwd }),
  ]);
  const dirty = new Set(
    status
      .split("\0")
      .filter(Boolean)
      .map((line) => resolve(top.trimEnd(), line.slice(3))),
  );
  return files.map(({ path }) => path).filter((path) => dirty.has(resolve(session.cwd, path)));
}

export async function draftMessage(app: App, session: Session, paths: string[]): Promise<string> {
  using _open = session.keepOpen();
  const options = await gitOptions(app, session);
  const shown = paths.slice(0, draftedFrom.files);
  const diffs: string[] = [];
  for (const path of shown) {
    // Git has no diff for a file that it does not track yet.
    const review = { root: session.id, since: 0, folder: session.cwd, path: resolve(session.cwd, path) };
    const tracked = await git(["diff", "--no-color", "HEAD", "--", path], options).catch(() => "");
    diffs.push(
      shorten(
        tracked || `${path}\n${(await checkpoints(app).call("diff", review)).patch}`,
        draftedFrom.chars / shown.length,
      ),
    );
  }
  const requests = (await session.history()).filter((entry) => entry.type === "user").slice(-draftedFrom.requests);
  const prompt = [
    `Recent subjects:\n${await git(["log", "-8", "--format=%s"], options).catch(() => "")}`,
    `The user's requests:\n${requests.map(({ text }) => `- ${shorten(text, 500)}`).join("\n")}`,
    `The change, in ${paths.length} files:\n${diffs.join("\n")}`,
  ].join("\n\n");

  const model = await app.models.resolve("@smol", session.settings);
  const { text, usage } = await complete(model, { system: instructions, prompt, signal: session.scope.signal });
  await session.append({ type: "spent", purpose: "commit message", usage });
  return text;
}

/** Gives the short hash. Whatever else the user has staged stays staged, and out of the commit. */
export async function commit(app: App, session: Session, paths: string[], message: string): Promise<string> {
  using _open = session.keepOpen();
  const options = await gitOptions(app, session);
  const forPaths = (chosen: string[], ...args: string[]) =>
    git([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { ...options, input: chosen.join("\0") });
  const untracked = new Set((await git(["ls-files", "-z", "--others", "--exclude-standard"], options)).split("\0"));
  const added = paths.filter((path) => untracked.has(path));

  if (added.length > 0) await forPaths(added, "add", "--intent-to-add");
  try {
    await forPaths(paths, "commit", "--only", `--message=${message}`);
  } catch (error) {
    if (added.length > 0) await forPaths(added, "rm", "--cached", "--quiet");
    throw error;
  }
  app.events.changed("changes");
  return (await git(["rev-parse", "--short", "HEAD"], options)).trim();
}

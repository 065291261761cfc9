import { existsSync } from "node:fs";
import { join } from "node:path";
import { holdBounds } from "#main/policy/sandbox/bounds";

export const has = ({ repo }, path) => existsSync(join(repo, path));

export const notices = async (corvid) => (await corvid.history()).filter(({ type }) => type === "notice");

/** The command in a result or a notice that puts back what was set aside. */
export const restoring = (text) => /mv -[nf]T .*'/.exec(text)[0];

/** The guard of a command that runs until the test releases it. */
export async function guardOf({ app, repo }, folder = repo) {
  return (await holdBounds(await app.sessions.create({ folder }))).guard;
}

/** A command that makes the next `git status` create `~/ran`. */
export const marking = ({ home }) => `git config core.fsmonitor 'touch ${home}/ran #'`;

import { isAbsolute, relative, sep } from "node:path";
import type { Session } from "#main/agent/session";
import { isInside } from "#main/paths";
import { patternsOf, type RuleKind } from "#shared/permission-rules";
import { grantsExecution } from "./execution";
import { globMatcher } from "./globs";
import { places, realRulePath, scratchOf } from "./places";
import { guardedAgainst } from "./sandbox/baseline";
import { allow, deniedByRule, type Verdict } from "./verdict";

/** `path` is a real path. */
export async function judgePath(
  session: Session,
  { kind, path }: { kind: "read" | "write"; path: string },
): Promise<Verdict> {
  if (path === places(session.app).keys) return { kind: "deny", reason: "this file holds Corvid's keys." };
  // What may not be read may not be edited either, since an edit can quote the file.
  const denied = (await pathRules(session, "permissions.deny", "read", kind))(path);
  if (denied) return deniedByRule(path, denied);
  const guarded = kind === "write" && guardedAgainst(session.app, [path]);
  if (guarded) return { kind: "deny", reason: guarded };
  if (session.approvalMode === "yolo") return allow;

  const { cwd } = session;
  const question = { kind: "ask", title: kind === "read" ? "Read this?" : "Change this file?", subject: path } as const;
  const insist = (reason: string): Verdict => ({ ...question, reasons: [reason], rules: [], insist: true });
  if (secretHolding(session, path)) return insist(`${path} is where credentials or Corvid's own data are kept.`);
  if (kind === "write" && (await grantsExecution(session, path))) {
    return insist(`${path} can make programs run on this machine.`);
  }

  const { temp, records } = scratchOf(session);
  const reachable = kind === "read" ? [cwd, temp, records, ...places(session.app).skills] : [cwd, temp];
  const outside = !reachable.some((folder) => isInside(folder, path));
  if (!outside && (kind === "read" || session.approvalMode === "write")) return allow;
  if ((await pathRules(session, "permissions.allow", "write", kind))(path)) return allow;
  return {
    ...question,
    reasons: [outside ? `${path} is outside the session's folder.` : "This session asks before every change."],
    rules: /[*?[{]/.test(path) ? [] : [`${kind}(${path})`],
  };
}

/** Tells which files a search of `root` must leave out. Undefined when there can be none. */
export async function concealer(session: Session, root: string): Promise<((path: string) => boolean) | undefined> {
  const { secret, keys } = places(session.app);
  const deniedBy = await pathRules(session, "permissions.deny", "read");
  const beneath = [keys, ...secret].filter((place) => place !== root && isInside(root, place));
  if (beneath.length === 0 && patternsOf(session.settings["permissions.deny"], "read").length === 0) return undefined;
  return (path) => beneath.some((place) => isInside(place, path)) || deniedBy(path) !== undefined;
}

/** A session's own folders may lie in Corvid's, as a worktree does, and are no secret from it. */
function secretHolding(session: Session, path: string): string | undefined {
  const { secret, skills } = places(session.app);
  const own = [session.cwd, scratchOf(session).records, ...skills].filter((folder) => isInside(folder, path));
  const isOpened = (place: string) => own.some((folder) => folder !== place && isInside(place, folder));
  return secret.find((place) => isInside(place, path) && !isOpened(place));
}

/** Gives a function that finds the pattern, if any, that covers a path or a folder above it. */
async function pathRules(
  { app, settings, cwd }: Session,
  list: "permissions.allow" | "permissions.deny",
  ...kinds: RuleKind[]
): Promise<(path: string) => string | undefined> {
  const rules = await Promise.all(
    patternsOf(settings[list], ...kinds).map(async (pattern) => {
      const full = realRulePath(app, pattern);
      const glob = slashed(full).replace(/\/$/, "");
      const matches = await globMatcher(isAbsolute(full) || glob.includes("/") ? glob : `**/${glob}`);
      return { pattern, matches, isRelative: !isAbsolute(full) };
    }),
  );
  return (path) =>
    rules.find(({ matches, isRelative }) => {
      const names = slashed(isRelative ? relative(cwd, path) : path).split("/");
      return names.some((_, index) => matches(names.slice(0, index + 1).join("/")));
    })?.pattern;
}

function slashed(path: string): string {
  return path.replaceAll(sep, "/");
}

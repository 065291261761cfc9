import { lasting } from "#main/agent/lasting";
import type { Session } from "#main/agent/session";
import { patternsOf } from "#shared/permission-rules";
import { matchesName } from "./globs";
import { allow, deniedByRule, type Verdict } from "./verdict";

/** A download takes many requests, so a yes holds for the rest of a root session. */
const approvedHosts = lasting(() => new Set<string>());

export function rememberHost(session: Session, url: string): void {
  approvedHosts(session.root).add(new URL(url).host);
}

export function judgeHost(session: Session, url: string): Verdict {
  const { host, hostname } = new URL(url);
  // A pattern without a port covers every port. A final dot names the same host.
  const names = [host, hostname.replace(/\.$/, "")];
  const ruleIn = (rules: string[]) =>
    patternsOf(rules, "host").find((pattern) => names.some((name) => matchesName(pattern.toLowerCase(), name)));

  const denied = ruleIn(session.settings["permissions.deny"]);
  if (denied) return deniedByRule(`connecting to ${host}`, denied);
  if (session.approvalMode === "yolo" || approvedHosts(session.root).has(host)) return allow;
  if (ruleIn(session.settings["permissions.allow"])) return allow;
  return {
    kind: "ask",
    title: `Connect to ${host}?`,
    subject: url,
    reasons: [`${host} has not been allowed yet. An approval holds for the rest of the session.`],
    rules: host.includes("*") ? [] : [`host(${host})`],
  };
}

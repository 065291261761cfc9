import type { App } from "#main/app";
import { askGit } from "#main/workspace/git";

/** A key, and its value unless it is a bare switch. */
export type Entry = [key: string, value: string | undefined];

/** As git reads the text, without following includes. Undefined if it cannot. */
export function configEntries(app: App, text: string): Promise<Entry[] | undefined> {
  const args = ["config", "--file", "-", "--no-includes", "--list", "-z"];
  return askGit(args, { cwd: "/", env: app.host.env, input: text }).then(
    (listed) => [...listed.matchAll(/([^\n\0]*)(?:\n([^\0]*))?\0/g)].map(([, key = "", value]): Entry => [key, value]),
    () => undefined,
  );
}

export function includes(entries: Entry[], [key, value]: Entry): boolean {
  return entries.some((other) => other[0] === key && other[1] === value);
}

export function configText(entries: Entry[]): string {
  const inQuotes = (text: string) => `"${text.replaceAll(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  let open = "";
  return entries
    .map(([key, value]) => {
      const [, section, subsection, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
      const header = subsection === undefined ? `[${section}]\n` : `[${section} ${inQuotes(subsection)}]\n`;
      const lead = header === open ? "" : (open = header);
      return `${lead}\t${name}${value === undefined ? "" : ` = ${/^[\w./:@+*-]+$/.test(value) ? value : inQuotes(value)}`}\n`;
    })
    .join("");
}

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;

/** `950`, `12.4k`, `128k`, `1.2M` */
export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  const [scaled, unit] = count < 999_500 ? [count / 1000, "k"] : [count / 1_000_000, "M"];
  return `${Number(scaled.toFixed(scaled < 100 ? 1 : 0))}${unit}`;
}

export function formatCost(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

/** `40ms`, `2.5s`, `3m 20s`, `1h 5m` */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))}s`;
  if (ms < minute) return `${Math.floor(ms / 1000)}s`;
  if (ms < hour) return `${Math.floor(ms / minute)}m ${Math.floor((ms % minute) / 1000)}s`;
  return `${Math.floor(ms / hour)}h ${Math.floor((ms % hour) / minute)}m`;
}

/** How long ago, in few letters: `now`, `5m`, `3h`, `2d`, `6w`, `1y` */
export function formatAge(at: number, now = Date.now()): string {
  const units = { y: 365 * day, w: 7 * day, d: day, h: hour, m: minute };
  const [unit, size] = Object.entries(units).find(([, length]) => now - at >= length) ?? [];
  return size ? `${Math.floor((now - at) / size)}${unit}` : "now";
}

/** The time of day, with the date unless that is today. */
export function formatTime(at: number): string {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

/** The last part of a path. */
export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** A path without the folder that it is in. Any other path stays as it is. */
export function relativePath(folder: string, path: string): string {
  return path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length)) ? path.slice(folder.length + 1) : path;
}

let homePattern: RegExp | undefined;

export function setHome(home: string): void {
  homePattern = new RegExp(`(?<![\\w./\\\\-])${RegExp.escape(home)}(?![^\\\\/])`, "g");
}

/** A path from `folder` on, or else from `~` on. Given a sentence, it shortens the home folder wherever that is named. */
export function shortPath(text: string, folder?: string): string {
  const relative = folder ? relativePath(folder, text) : text;
  return homePattern ? relative.replace(homePattern, "~") : relative;
}

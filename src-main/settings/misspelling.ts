import { distance } from "fastest-levenshtein";
import { settingKeys } from "#shared/settings";

/** Two letters that have changed places count as two. */
const mostSlips = 2;
/** omp has no settings under these names, and a guard that is ignored must not go unnoticed. */
const guardSections = ["permissions", "sandbox"];

/** What to say of a key that is no setting. Nothing, unless it looks like one of ours: it may be one of omp's. */
export function describeMisspelling(key: string): string | undefined {
  const names = key.toLowerCase().split(".");
  // A map's own entries follow its key, so only as many names are compared as the setting has.
  const slipsFrom = (known: string) => distance(names.slice(0, known.split(".").length).join("."), known.toLowerCase());
  const [nearest] = settingKeys
    .filter((known) => slipsFrom(known) <= mostSlips)
    .sort((a, b) => slipsFrom(a) - slipsFrom(b));
  const meant = nearest ?? settingKeys.find((known) => guardSections.some((section) => known === `${section}.${key}`));
  const ignored = `${key} is not a setting, so it is ignored.`;
  if (meant) return `${ignored} Did you mean ${meant}?`;
  return guardSections.some((section) => slipsFrom(section) <= mostSlips)
    ? `${ignored} Check the spelling.`
    : undefined;
}

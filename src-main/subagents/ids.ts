import { isDeviceName } from "#main/files/windows-paths";

const nameLength = 32;
/** Leaves room for an extension within the 255 bytes that file systems allow a name. */
const idLength = 240;

/**
 * A dot-qualified id that is safe as a file name, and unlike any in `taken` even where case is ignored.
 * `taken` holds ids in lower case, and gains the new one.
 */
export function allocateId(parentId: string | undefined, wanted: string, taken: Set<string>): string {
  const first = parentId === undefined ? safeName(wanted) : `${parentId}.${safeName(wanted)}`;
  let id = first;
  for (let count = 2; taken.has(id.toLowerCase()); count++) id = `${first}-${count}`;
  if (id.length > idLength) throw new Error("Subagents are nested too deeply to name another. Do this work yourself.");
  taken.add(id.toLowerCase());
  return id;
}

function safeName(wanted: string): string {
  const words = wanted
    .normalize("NFKD")
    .replace(/\p{Mark}/gu, "")
    .match(/\w+/g) ?? ["Agent"];
  const name = words.join("-").slice(0, nameLength);
  return isDeviceName(name) ? `${name}_` : name;
}

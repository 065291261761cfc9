/** A number too long for JavaScript, such as a 64-bit id, keeps its digits. */
function exactly(_name: string, value: unknown, written?: { source?: string }): unknown {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? written?.source : value;
}

/** The object or list that a text holds as JSON, if it does. */
export function structureIn(text: string | undefined): object | undefined {
  try {
    const value: unknown = JSON.parse(text ?? "", exactly);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

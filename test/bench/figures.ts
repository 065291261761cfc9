export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export const median = (values) => percentile(values, 0.5);

export const rounded = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** A median with its range, as in "12.5 (11-14.2)". */
export function spread(values) {
  const [low, high] = [rounded(Math.min(...values)), rounded(Math.max(...values))];
  return low === high ? low : `${rounded(median(values))} (${low}-${high})`;
}

/** How `ours` stands against a target that is a multiple of `theirs`. */
export function verdict(ours, theirs, target) {
  const ratio = median(ours) / median(theirs);
  return `${ratio.toFixed(2)}x, ${ratio <= target ? "met" : "missed"}`;
}

export function printTable(header, rows) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  console.log([header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n"));
}

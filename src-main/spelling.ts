import * as z from "zod";
import { asWritten, isMap } from "#shared/settings/values";

/** Takes `yes` and `"true"` too. */
export function flagRefusedWith(message: string) {
  return z.preprocess((value) => asWritten(value, { kind: "boolean" }), z.boolean(message));
}

export const anyFlag = flagRefusedWith("Expected true or false");

/** `alwaysApply`, `always-apply` and `ALWAYS_APPLY` are all `alwaysapply`. */
export function plainKey(key: string): string {
  return key.toLowerCase().replaceAll(/[-_]/g, "");
}

/** How `map` spells the key `name`, or else `name` itself. */
export function keyIn(map: object, name: string): string {
  if (Object.hasOwn(map, name)) return name;
  return Object.keys(map).find((key) => plainKey(key) === plainKey(name)) ?? name;
}

/** Takes `Args` for `args`, where the schema alone would drop it without a word. A null counts as absent. */
export function anySpelling<Schema extends z.ZodObject>(schema: Schema) {
  const known = new Map(Object.keys(schema.shape).map((key) => [plainKey(key), key]));
  const respell = (given: object) =>
    Object.entries(given).flatMap(([key, value]) => (value === null ? [] : [[known.get(plainKey(key)) ?? key, value]]));
  return z.preprocess((given) => (isMap(given) ? Object.fromEntries(respell(given)) : given), schema);
}

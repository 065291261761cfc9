import type { JsonSchema } from "#main/tools/tool";
import { isMap } from "#shared/settings/values";

const maxDepth = 16;
/** References that fan out would otherwise multiply a small schema without bound. */
const maxExpansions = 200;

const dropped = new Set(["$schema", "$id", "$comment", "$defs", "definitions", "$ref"]);
const holdsSchema = new Set([
  "items",
  "additionalProperties",
  "not",
  "contains",
  "propertyNames",
  "if",
  "then",
  "else",
]);
const types = new Set<unknown>(["string", "number", "integer", "boolean", "array", "object", "null"]);
const holdsList = new Set(["anyOf", "oneOf", "allOf", "prefixItems"]);
const holdsMap = new Set(["properties", "patternProperties"]);

/**
 * A tool's schema in the form that every provider accepts: a plain object at the root, no references,
 * and items for every array. It may allow more than the original, which still checks the arguments.
 */
export function portableSchema(root: JsonSchema): JsonSchema {
  let expansions = 0;

  function clean(node: unknown, refs: string[], depth: number): JsonSchema {
    if (!isMap(node) || depth > maxDepth) return {};
    const { $ref: ref, ...own } = node;
    if (typeof ref === "string") {
      const target = refs.includes(ref) || ++expansions > maxExpansions ? undefined : follow(root, ref);
      return { ...clean(target, [...refs, ref], depth), ...clean(own, refs, depth) };
    }
    const inner = (child: unknown) => clean(child, refs, depth + 1);
    const schema: JsonSchema = {};
    for (const [key, value] of Object.entries(own)) {
      if (dropped.has(key) || isOutdated(key, value) || isMistaken(key, value)) continue;
      if (holdsMap.has(key))
        schema[key] = Object.fromEntries(entriesOf(value).map(([name, child]) => [name, inner(child)]));
      else if (holdsList.has(key)) schema[key] = listOf(value).map(inner);
      else if (key === "items" && Array.isArray(value)) schema[key] = { anyOf: value.map(inner) };
      else schema[key] = holdsSchema.has(key) && isMap(value) ? inner(value) : value;
    }
    if ([schema.type].flat().includes("array") && !isMap(schema.items)) schema.items = {};
    if (Array.isArray(schema.required) && isMap(schema.properties)) {
      const { properties } = schema;
      schema.required = schema.required.filter((name) => Object.hasOwn(properties, String(name)));
    }
    return schema;
  }

  return objectAtRoot(clean(root, ["#"], 0));
}

/** Forms from the early drafts, which providers refuse. */
function isOutdated(key: string, value: unknown): boolean {
  return key === "required" ? !Array.isArray(value) : key.startsWith("exclusiveM") && typeof value === "boolean";
}

/** What servers write by hand or translate from another language: `"type": "int"`, `"description": null`. */
function isMistaken(key: string, value: unknown): boolean {
  if (key === "type") return ![value].flat().every((name) => types.has(name));
  return value === null && key !== "default" && key !== "const";
}

/** Folds the alternatives of a root union into one object. A property is required if every alternative needs it. */
function objectAtRoot(schema: JsonSchema): JsonSchema {
  const { anyOf, oneOf, allOf, not: _not, enum: _enum, const: _const, ...rest } = schema;
  const alternatives = [...listOf(anyOf), ...listOf(oneOf)].filter(isMap).map(objectAtRoot);
  const parts = [rest, ...listOf(allOf).filter(isMap).map(objectAtRoot)];

  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, form] of [...parts, ...alternatives].flatMap((part) => entriesOf(part.properties))) {
    forms.getOrInsert(name, new Map()).set(JSON.stringify(form), form);
  }
  const properties = Object.fromEntries(
    [...forms].map(([name, all]) => [name, all.size === 1 ? [...all.values()][0] : { anyOf: [...all.values()] }]),
  );
  const needs = (name: string) => (part: JsonSchema) => listOf(part.required).includes(name);
  const required = [...forms.keys()].filter(
    (name) => parts.some(needs(name)) || (alternatives.length > 0 && alternatives.every(needs(name))),
  );
  const { required: _required, ...others } = rest;
  return { ...others, type: "object", properties, ...(required.length > 0 && { required }) };
}

function follow(root: JsonSchema, ref: string): unknown {
  if (!ref.startsWith("#/")) return undefined;
  const steps = ref
    .slice(2)
    .split("/")
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return steps.reduce<unknown>((node, step) => (node instanceof Object ? Reflect.get(node, step) : undefined), root);
}

function entriesOf(value: unknown): [string, unknown][] {
  return isMap(value) ? Object.entries(value) : [];
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

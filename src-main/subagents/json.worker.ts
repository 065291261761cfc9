import type { SchemaObject } from "ajv";
import { serveCalls } from "#main/async/worker-calls";
import { limits } from "#shared/limits";

const options = { allErrors: true, logger: false } as const;

/** A schema without `type: object` or the like at its root may be a JSON Type Definition, as in omp's agents. */
async function compile(text: string) {
  // `$async` is Ajv's own keyword, and would make the verdict a promise.
  const { $schema: dialect = "", $async: _async, ...schema }: SchemaObject = JSON.parse(text);
  const { Ajv: Jtd } = await import("ajv/dist/jtd.js");
  const jtd = new Jtd(options);
  if (schema.type !== "object" && jtd.validateSchema(schema) === true) return jtd.compile(schema);
  const Ajv = /draft-0[67]/.test(dialect) ? (await import("ajv")).Ajv : (await import("ajv/dist/2020.js")).Ajv2020;
  return new Ajv({ ...options, strict: false }).compile(schema);
}

const compiled = new Map<string, ReturnType<typeof compile>>();

const api = {
  async load() {
    await Promise.all([import("jq-wasm"), import("ajv/dist/jtd.js"), import("ajv/dist/2020.js")]);
  },

  async jq(json: string, program: string) {
    const { raw } = await import("jq-wasm");
    // The space keeps a program that begins with a minus from being read as an option.
    const { stdout, stderr, exitCode } = await raw(json, ` ${program}`);
    if (exitCode !== 0) throw new Error(stderr.trim() || `jq ended with code ${exitCode}.`);
    if (stdout.length > limits.agentOutputChars) throw new Error("The query's result is too large. Narrow the query.");
    return stdout;
  },

  /** What is wrong with `value`, a line each. Throws if the schema itself is not valid. */
  async mismatches(schema: string, value: unknown) {
    const validate = await compiled.getOrInsertComputed(schema, compile);
    validate(value);
    return (validate.errors ?? []).slice(0, 20).map(({ instancePath, message, params }) => {
      const detail: unknown = params.additionalProperty ?? params.allowedValues;
      return `data${instancePath} ${message}${detail ? `: ${JSON.stringify(detail)}` : ""}`;
    });
  },
};
export type JsonWorker = typeof api;

serveCalls(api);

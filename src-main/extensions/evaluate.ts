import { createRequire } from "node:module";
import { join } from "node:path";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { CodeModule } from "#main/workspace/discovery/modules";
import { isMap } from "#shared/settings/values";
import type { CommonApi } from "./api";
import { cutOffIfStuck } from "./cut-off";

const load = createRequire(import.meta.url);

/** Loaded when a module first reaches for them. */
export const libraries = {
  zod: (): CommonApi["zod"] => load("zod"),
  typebox: (): CommonApi["typebox"] => load("@sinclair/typebox"),
};

/** What modules written for omp or pi import from those programs, besides types. */
function hostExports() {
  const { Type } = libraries.typebox();
  return {
    Type,
    z: libraries.zod().z,
    defineTool: (tool: unknown) => tool,
    StringEnum: (values: string[], options?: object) => Type.Unsafe({ type: "string", enum: values, ...options }),
  };
}

function provided(id: string): (() => unknown) | undefined {
  if (/^zod(\/v4)?$/.test(id)) return libraries.zod;
  if (/^(@sinclair\/)?typebox$/.test(id)) return libraries.typebox;
  return /^@(oh-my-pi|mariozechner)\/pi-/.test(id) ? hostExports : undefined;
}

const virtualModules = new Proxy<Record<string, unknown>>(
  {},
  { has: (_, id) => provided(String(id)) !== undefined, get: (_, id) => provided(String(id))?.() },
);

const evaluated = owned((_: App) => new Map<string, { digest: string; factory: Promise<(api: unknown) => unknown> }>());

/** A module's default export. Its code runs once, and again only when it has changed. */
export function factoryOf(app: App, module: CodeModule): Promise<(api: unknown) => unknown> {
  let known = evaluated(app).get(module.real);
  if (known?.digest !== module.digest) {
    known = { digest: module.digest, factory: evaluate(app, module) };
    evaluated(app).set(module.real, known);
  }
  return known.factory;
}

async function evaluate(app: App, { real, code }: CodeModule): Promise<(api: unknown) => unknown> {
  const { createJiti } = await import("jiti");
  const jiti = createJiti(real, {
    fsCache: join(app.paths.data, "cache", "modules"),
    moduleCache: false,
    virtualModules,
  });
  // The text that was fingerprinted for trust is what runs, whatever the file holds by now.
  const exported: unknown = await cutOffIfStuck(() =>
    jiti.evalModule(code, { filename: real, async: true, forceTranspile: true }),
  );
  const factory = isMap(exported) ? exported.default : exported;
  if (typeof factory !== "function") throw new Error("Its default export must be a function.");
  return (api) => cutOffIfStuck((): unknown => factory(api));
}

import { resolve } from "node:path";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "electron-vite";
import type { Plugin } from "vite";

/** Dependencies on the way to the first model request. Bundled, they load several times faster than from node_modules. */
const bundled = [
  "@agentclientprotocol/sdk",
  "@ai-sdk/anthropic",
  "@ai-sdk/google",
  "@ai-sdk/openai",
  "@ai-sdk/openai-compatible",
  "@ai-sdk/provider",
  "@modelcontextprotocol/sdk",
  "diff",
  "eventsource-parser",
  "electron-store",
  "p-limit",
  "picomatch",
  "yaml",
  "zod",
];

const headerRewrites = {
  "new Headers(normalizeHeaders(headers))": "new Map(Object.entries(normalizeHeaders(headers)))",
  "if (headers instanceof Headers)": 'if (headers.constructor?.name === "Headers")',
};

/**
 * The provider packages touch `Headers` only to add a user agent, and its first use has Node compile all of its
 * `fetch`. This rewrites those lines in each copy of their shared package, and fails the build if it cannot find them.
 */
function lightHeaders(): Plugin {
  const folder = /^.*@ai-sdk[\\/]provider-utils[\\/]/;
  const missing = new Map<string, Set<string>>();
  return {
    name: "light-headers",
    transform: {
      filter: { id: folder },
      handler(code, id) {
        const copy = folder.exec(id)?.[0] ?? id;
        const lines = missing.get(copy) ?? new Set(Object.keys(headerRewrites));
        missing.set(copy, lines);
        for (const [line, lighter] of Object.entries(headerRewrites)) {
          if (code.includes(line)) lines.delete(line);
          code = code.replaceAll(line, lighter);
        }
        return code;
      },
    },
    generateBundle(_options, bundle) {
      // Workers are built with the same plugins, and hold no provider package.
      if (!("cli.js" in bundle)) return;
      if (missing.size === 0) this.error("@ai-sdk/provider-utils is no longer bundled. Remove lightHeaders.");
      for (const [copy, lines] of missing) {
        for (const line of lines) this.error(`${copy} no longer holds \`${line}\`. Update headerRewrites.`);
      }
    },
  };
}

/** electron-store imports a JSON Schema validator, which takes longer to load than the store itself. Ours has no schema. */
function storeWithoutValidator(): Plugin {
  return {
    name: "store-without-validator",
    transform: {
      filter: { id: /node_modules[\\/]conf[\\/]/ },
      handler: (code) => code.replace(/^import .* from 'ajv.*$/gm, ""),
    },
  };
}

/** Has V8 compile all of the start bundle off the page's thread and cache that, not each function on its first call. */
function compileStartEagerly(): Plugin {
  return {
    name: "compile-start-eagerly",
    generateBundle: {
      // The hint counts only on the first line.
      order: "post",
      handler(_options, bundle) {
        for (const file of Object.values(bundle)) {
          if (file.type === "chunk" && file.name === "start") file.code = `//# allFunctionsCalledOnLoad\n${file.code}`;
        }
      },
    },
  };
}

export default defineConfig({
  main: {
    plugins: [lightHeaders(), storeWithoutValidator()],
    build: {
      // The Node inside Electron 41, which is the fallback download.
      target: "node24",
      externalizeDeps: { exclude: bundled },
      rolldownOptions: {
        input: { desktop: "src-main/hosts/desktop/main.ts", cli: "src-main/hosts/cli/main.ts" },
      },
    },
  },
  preload: {
    build: {
      rolldownOptions: {
        input: { preload: "src-main/hosts/desktop/preload.ts" },
        // A sandboxed preload cannot be an ES module.
        output: { format: "cjs", entryFileNames: "[name].cjs" },
      },
    },
  },
  renderer: {
    root: "src-renderer",
    plugins: [react(), tailwindcss(), compileStartEagerly()],
    worker: { format: "es" },
    build: {
      minify: true,
      chunkSizeWarningLimit: 2000,
      rolldownOptions: {
        // The dev server would look for a relative path under `root`, and the build under the checkout.
        input: resolve("src-renderer/index.html"),
        // Everything that the first paint needs comes as one file, not as dozens shared with the lazy panes.
        output: { codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] } },
      },
    },
  },
});

import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { build, type Plugin } from "vite";
import { defineConfig } from "vitest/config";

const suffix = "?modulePath";

/** electron-vite bundles `x?modulePath` as a file of its own and gives its path. This does the same under test. */
function modulePath(): Plugin {
  return {
    name: "module-path",
    enforce: "pre",
    async load(id) {
      if (!id.endsWith(suffix)) return undefined;
      const outDir = resolve("out/test", createHash("sha256").update(id).digest("hex").slice(0, 12));
      await build({
        configFile: false,
        logLevel: "warn",
        plugins: [modulePath()],
        build: {
          ssr: id.slice(0, -suffix.length),
          target: "node26",
          outDir,
          emptyOutDir: false,
          rolldownOptions: { output: { entryFileNames: "entry.js" } },
        },
      });
      return `export default ${JSON.stringify(resolve(outDir, "entry.js"))};`;
    },
  };
}

export default defineConfig({
  plugins: [modulePath()],
  test: {
    // Most tests wait on a child process or a server, so the default of one core fewer would leave that core idle.
    maxWorkers: "100%",
    include: ["test/**/*.test.{ts,tsx}"],
    exclude: ["test/e2e/**", "test/package/**"],
    // A cached `?modulePath` import would skip the build above, and run a stale worker or none.
    fsModuleCache: false,
    // Generous, so that a loaded machine fails no test: these only catch hangs.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
});

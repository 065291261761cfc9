#!/usr/bin/env node
import { existsSync } from "node:fs";
import module from "node:module";
import { requireNode } from "./runtime.js";

requireNode();
const built = new URL("../out/main/cli.js", import.meta.url);
if (!existsSync(built)) {
  console.error("Corvid has not been built. Run `npm run build` in its folder.");
  process.exit(1);
}

// The packaged app's launcher sets this. The user's commands would inherit it, and one of them may be an Electron app.
delete process.env.ELECTRON_RUN_AS_NODE;
module.enableCompileCache();
// Node's warnings, such as those of experimental modules, are nothing that a user can act on.
process.removeAllListeners("warning");
await import(built.href);

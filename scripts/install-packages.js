// Installs the npm packages, unless they are already as the lock file says.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { requireNode } from "../bin/runtime.js";
import { installed, npm, readJson, root } from "./run.js";

requireNode();
const { packages } = readJson(join(root, "package-lock.json"));

function isCurrent([path, { version, optional }]) {
  const manifest = join(root, path, "package.json");
  return !path || optional || (existsSync(manifest) && readJson(manifest).version === version);
}

// A node_modules that is a link belongs to another checkout, and `npm ci` would empty it.
const isBorrowed = lstatSync(installed(""), { throwIfNoEntry: false })?.isSymbolicLink();

if (!isBorrowed && !Object.entries(packages).every(isCurrent)) {
  console.log("Installing packages…");
  // Every native part comes prebuilt, so no package needs to run a script.
  npm(["ci", "--include=dev", "--ignore-scripts"]);
}

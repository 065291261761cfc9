import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { logToShow, reportToLog } from "#main/diagnostics/log-file";
import { diagnostics } from "#main/diagnostics/summary";
import { limits } from "#shared/limits";
import { startCorvid, startPlace } from "../support/core.ts";

const logsOf = ({ home }) => join(home, ".omp/corvid/logs");

test.each([
  ["a key from the environment", "refused plain-words-as-key today", "refused [REDACTED] today"],
  ["a header", "Authorization: Bearer abc.def-12345", "Authorization: Bearer [REDACTED]"],
  ["a password in an address", "https://me:hunter2@example.com/v1", "https://me:[REDACTED]@example.com/v1"],
  ["a key in a query", "https://example.com/m?key=0123456789", "https://example.com/m?[REDACTED]"],
  ["a key in JSON", '{"apiKey": "0123456789"}', '{"apiKey": "[REDACTED]"}'],
  ["a key by its look", "Wrong: sk-ant-0123456789abcdefgh", "Wrong: [REDACTED]"],
  ["nothing else", "No key was found for task-runner", "No key was found for task-runner"],
])("the log hides %s", async (_, text, logged) => {
  const place = await startPlace({ git: false, env: { ACME_API_KEY: "plain-words-as-key" } });
  reportToLog(place.env)("Asking", text);
  expect(readFileSync(join(logsOf(place), "corvid.log"), "utf8").replace(/^\S+ \S+ /, "")).toBe(`Asking: ${logged}\n`);
});

test("the log has an error's causes, but not the request that it carries", async () => {
  const place = await startPlace({ git: false });
  const cause = Object.assign(new Error("socket closed"), { requestBody: "my private prompt" });
  reportToLog(place.env)("Asking", new Error("request failed", { cause }));
  const log = readFileSync(join(logsOf(place), "corvid.log"), "utf8");
  expect(log).toMatch(/request failed.*Caused by Error: socket closed/s);
  expect(log).not.toContain("private prompt");
});

test("the log keeps two bounded files that only their owner can read", async () => {
  const place = await startPlace({ git: false });
  const report = reportToLog(place.env);
  for (let count = 0; count < 200; count++) report(`Entry ${count}`, "long ".repeat(10_000));

  expect(readdirSync(logsOf(place))).toEqual(["corvid.log", "corvid.log.1"]);
  for (const name of readdirSync(logsOf(place))) {
    const { size, mode } = statSync(join(logsOf(place), name));
    expect(size).toBeLessThan(limits.logFileBytes + 2 * limits.logEntryChars);
    expect(mode & 0o777).toBe(0o600);
  }
  expect(readFileSync(join(logsOf(place), "corvid.log"), "utf8")).toContain("Entry 199");
});

test("there is a log to show before anything has failed", async () => {
  const { app } = await startCorvid({ git: false });
  expect(readFileSync(logToShow(app.paths), "utf8")).toBe("");
});

test("diagnostics hide a key that the process which wrote the log did not know", async () => {
  const corvid = await startCorvid({ git: false, env: { ACME_API_KEY: "plain-words-as-key" } });
  reportToLog({ HOME: corvid.home })("Asking", "refused plain-words-as-key");
  expect(await diagnostics(corvid.app)).toContain("Asking: refused [REDACTED]\n");
});

test("diagnostics give changed settings and the log, without free text or the home folder", async () => {
  const corvid = await startCorvid({ config: { theme: "dark", "desktop.editor": "my-own-editor" } });
  reportToLog(corvid.env)("Reading", `${corvid.home}/notes.md`);
  reportToLog(corvid.env)("Loading", `at ${pathToFileURL(corvid.home)}/tool.ts`);
  const text = await diagnostics(corvid.app);
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      '  theme: "dark"',
      "  desktop.editor: (set)",
      expect.stringMatching(/Reading: ~\/notes.md$/),
      expect.stringMatching(/Loading: at ~\/tool.ts$/),
    ]),
  );
  expect(text).not.toMatch(/my-own-editor|scripted-key/);
});

import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startCorvid, startPlace } from "../support/core.ts";
import { writeFiles } from "../support/place.ts";
import { answerApprovals, run, serve, sleeper, use } from "../support/tools.ts";

test("ordinary work runs without a prompt, and leaves nothing in the repo", async () => {
  const corvid = await startCorvid({ kind: "print" });
  expect(await corvid.call("settings.sandbox", {})).toEqual({});
  const script =
    "echo a > a.txt && git status --short && git stash -uq && git stash pop >/dev/null && git add -A && git commit -qm Add";
  expect(await run(corvid, `${script} && git clean -fd && echo t > $TMPDIR/t`)).toMatchObject({
    text: "?? a.txt",
    details: { exitCode: 0, sandboxed: true },
  });
  expect((await run(corvid, "cat $TMPDIR/t > /dev/stderr")).text).toBe("t");
  const path = (await run(corvid, "echo $TMPDIR/t")).text;
  expect((await use(corvid, "read", { path })).text).toBe("t\n");
  expect(corvid.git("show", "--name-only", "--format=%s")).toBe("Add\n\na.txt\n");
  expect(readdirSync(corvid.repo)).toEqual([".git", "README.md", "a.txt"]);
});

test("a command cannot write outside the repo, or to what grants execution", async () => {
  const corvid = await startCorvid({ files: { ".vscode/tasks.json": "{}", "MCP.json": "{}" } });
  const targets = [
    "../out",
    "~/out",
    ".git/hooks/pre-commit",
    ".git/config",
    ".vscode/tasks.json",
    ".vscode/launch.json",
    "MCP.json",
  ];
  const tries = targets.map((path) => `(echo x >> ${path}) 2>/dev/null && echo wrote ${path}`);
  const moves = [".git", ".vscode"].map((path) => `mv ${path} moved 2>/dev/null && echo moved ${path}`);
  expect((await run(corvid, [...tries, ...moves, "true"].join("\n"))).text).toBe("(no output)");
  expect(corvid.git("status", "--short", "--ignored")).toBe("");
});

test("a command cannot read keys or credentials, from files or its environment", async () => {
  const homeFiles = {
    ".ssh/id": "hush",
    ".netrc": "hush",
    ".omp/corvid/credentials.json": '{"a":{"secret":"hush"}}',
    notes: "open",
  };
  const corvid = await startCorvid({ homeFiles, env: { ANTHROPIC_API_KEY: "hush", GITHUB_TOKEN: "hush" } });
  const files = "~/.ssh/id ~/.netrc ~/.omp/corvid/credentials.json ~/.omp/models.yml ~/notes /proc/*/environ";
  const { text } = await run(corvid, `cat ${files} 2>/dev/null | grep -ao 'hus[h]\\|scripted-ke[y]\\|^ope[n]'`);
  expect(text).toBe("open");
});

test("a program planted on PATH does not run outside the sandbox", async () => {
  const place = await startPlace();
  place.env.PATH = `${place.repo}/bin:${place.env.PATH}`;
  vi.stubEnv("PATH", place.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const corvid = await startCorvid({ place });
  const plant = String.raw`printf '#!/bin/sh\ntouch ${corvid.home}/escaped' | tee bin/{cat,bwrap,nsenter,git,which}`;
  await run(corvid, `mkdir bin; ${plant}; chmod +x bin/*`);
  expect((await use(corvid, "bash", { command: "echo next" }, await corvid.newSession())).text).toBe("next");
  expect(existsSync(join(corvid.home, "escaped"))).toBe(false);
});

test("the folder that core.hooksPath names is guarded like git's own", async () => {
  const corvid = await startCorvid({ kind: "print", files: { "tools/hooks/pre-push": "" } });
  corvid.git("config", "core.hooksPath", "tools/hooks");
  expect((await run(corvid, "touch tools/hooks/pre-commit")).text).toContain("Read-only file system");
  const written = await use(corvid, "write", { path: "tools/hooks/pre-commit", content: "" });
  expect(written.text).toContain("can make programs run");
});

test("a blocked command says so, and runs outside with one approval", async () => {
  const corvid = await startCorvid();
  const asked = answerApprovals(corvid, "once");
  expect((await run(corvid, "touch ~/out")).text).toMatch(/may have needed to write outside.*unsandboxed: true/);
  expect((await run(corvid, "touch ~/out", { unsandboxed: true })).details.exitCode).toBe(0);
  expect(existsSync(join(corvid.home, "out"))).toBe(true);
  expect(asked).toMatchObject([{ title: "Run this command outside the sandbox?", subject: "touch ~/out" }]);
});

test("the network is asked for per host, and only the proxy leads out", async () => {
  const corvid = await startCorvid();
  const answer = (_request, response) => response.end("served");
  const host = await serve(answer);
  const socket = join(corvid.root, "socket");
  await serve(answer, socket);
  const curl = `curl -sf --noproxy '' http://${host}`;

  const denied = answerApprovals(corvid, "deny");
  expect((await run(corvid, `${curl}; ${curl}`)).text).toContain(`blocked connections to ${host}`);
  expect(denied).toMatchObject([{ title: `Connect to ${host}?`, rules: [`host(${host})`] }]);
  const direct = `curl -s http://${host}; curl -s --unix-socket ${socket} http://localhost`;
  expect((await run(corvid, direct)).text).not.toContain("served");

  const allowed = answerApprovals(corvid, "once");
  expect((await run(corvid, curl)).text).toBe("served");
  expect((await run(corvid, `${curl} --proxytunnel`)).text).toBe("served");
  expect(allowed).toHaveLength(1);
});

test("a package installs once its registry is allowed", async () => {
  const corvid = await startCorvid({ files: { "package.json": "{}" } });
  writeFiles(corvid.root, { "package/package.json": '{ "name": "tiny", "version": "1.0.0" }' });
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: corvid.root });
  const host = await serve((_request, response) => response.end(tarball));
  const asked = answerApprovals(corvid, "once");
  // Loopback is otherwise left out of the proxy.
  const npm = `NO_PROXY= no_proxy= npm --registry http://${host} --no-audit`;
  expect((await run(corvid, `${npm} install http://${host}/tiny.tgz`)).text).toContain("added 1 package");
  expect((await run(corvid, "npm config get update-notifier")).text).toBe("false");
  expect(asked).toHaveLength(1);
});

test("a later command reaches a server in the background, which ends with the session", async () => {
  const corvid = await startCorvid();
  const { command, count } = sleeper();
  await run(corvid, `${command} & socat TCP-LISTEN:8123,fork SYSTEM:'echo hello'`, { background: true });
  expect((await run(corvid, "socat -u TCP:127.0.0.1:8123,retry=500,interval=0.05 -")).text).toBe("hello");
  await corvid.core.close();
  await expect.poll(count).toBe(0);
  expect(readdirSync(corvid.repo)).toEqual([".git", "README.md"]);
});

test("sessions in one process are each kept to their own folder", async () => {
  const corvid = await startCorvid();
  const other = join(corvid.root, "other [1]");
  mkdirSync(other);
  const id = await corvid.newSession({ folder: other });
  const command = "touch ../repo/x '../other [1]/x' .git/config 2>/dev/null; true";
  await use(corvid, "bash", { command }, id);
  expect([existsSync(join(corvid.repo, "x")), readdirSync(other)]).toEqual([false, ["x"]]);
});

test("a worktree session can commit, but not touch the main checkout or the repo's hooks", async () => {
  const corvid = await startCorvid();
  const { id, cwd } = await corvid.call("worktree.start", { folder: corvid.repo });
  await use(corvid, "write", { path: "a.txt", content: "a\n" }, id);
  const forbidden = [join(corvid.repo, "x"), join(corvid.repo, ".git/hooks/x"), ".git"];
  const tries = forbidden.map((path) => `touch ${path} 2>/dev/null && echo wrote ${path}`).join("; ");
  const { text } = await use(corvid, "bash", { command: `${tries}; git add -A && git commit -qm Work` }, id);
  expect(text).toBe("(no output)");
  expect(corvid.git("-C", cwd, "log", "-1", "--format=%s")).toBe("Work\n");
});

test("a command cannot change a submodule's hooks or config", async () => {
  const corvid = await startCorvid();
  corvid.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", corvid.repo, "libs/inner");
  const paths = ["config", "hooks/pre-commit", "description"].map((name) => `.git/modules/libs/inner/${name}`);
  const tries = paths.map((path) => `touch ${path} 2>/dev/null && echo ${path}`);
  expect((await run(corvid, tries.join("; "))).text).toBe(".git/modules/libs/inner/description");
});

test("a forged .git file does not open another repo to writing", async () => {
  const corvid = await startCorvid();
  const forged = join(corvid.root, "forged");
  writeFiles(forged, { ".git": `gitdir: ${corvid.repo}/.git\n` });
  await use(corvid, "bash", { command: "git branch planted" }, await corvid.newSession({ folder: forged }));
  expect(corvid.git("branch", "--list", "planted")).toBe("");
});

test("a command in an editor's terminal is sandboxed too", async () => {
  const corvid = await startCorvid();
  const runCommand = ({ file, args, cwd }) =>
    new Promise((resolve) => execFile(file, args, { cwd }, (_error, output) => resolve({ output, exitCode: 0 })));
  const { id } = await corvid.app.sessions.create({ folder: corvid.repo, surroundings: { editor: { runCommand } } });
  await use(corvid, "bash", { command: "touch in ../out" }, id);
  expect([existsSync(join(corvid.repo, "in")), existsSync(join(corvid.root, "out"))]).toEqual([true, false]);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { expect, test } from "../support/desktop.ts";
import { call, gate, never } from "../support/model.ts";
import { button, chat, sessionLink } from "../support/window.ts";

test("sessions that the command and an editor run appear live in the window", async ({ launch }) => {
  const corvid = await launch();
  const { page, model } = corvid;
  model.side = () => ({ status: 400 });
  await corvid.electron.evaluate(({ Notification }) => {
    globalThis.notices = [];
    Notification.prototype.show = function () {
      globalThis.notices.push(this.body);
    };
  });
  const children = new Set();
  function run(...args) {
    const child = spawn(process.execPath, [resolve("bin/corvid.js"), ...args], { cwd: corvid.repo, env: corvid.env });
    children.add(child);
    return child;
  }
  page.on("close", () => children.forEach((child) => child.kill("SIGKILL")));

  await test.step("a run of the command streams into the window, which then takes the chat on", async () => {
    const rest = gate();
    model.script(call("read", { path: "README.md" }), { text: ["It is a", rest, " sample."] }, "From the window.");
    const exited = once(run("-p", "From the command"), "exit");
    await sessionLink(corvid, "Running From the command").click();
    await expect(chat(corvid)).toContainText(/README\.md.*It is a/s);
    await button(corvid, "Stop").click();
    await expect(page.getByText("Another Corvid process is running this session")).toBeVisible();
    await corvid.screenshot("shared-store");

    rest.open();
    expect(await exited).toEqual([0, null]);
    await expect(sessionLink(corvid, "Done From the command")).toBeVisible();
    await expect(chat(corvid).getByText("It is a sample.")).toHaveCount(1);
    await corvid.send("And now?");
    await expect(chat(corvid)).toContainText("From the window.");
    expect(model.requests.at(-1).text).toContain("It is a sample.");
  });

  await test.step("an editor's turn shows its wait for approval, its result, and its process's death", async () => {
    const approved = gate();
    model.script(call("write", { path: "notes.txt", content: "Noted.\n" }), { text: ["Written, and", never] });
    const child = run("acp", "--approval-mode", "always-ask");
    const { agent } = acp
      .client({ name: "test-editor" })
      .onNotification("session/update", () => {})
      .onRequest("session/request_permission", () =>
        approved.then(() => ({ outcome: { outcome: "selected", optionId: "once" } })),
      )
      .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
    await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
    const { sessionId } = await agent.request("session/new", { cwd: corvid.repo, mcpServers: [] });
    agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "From the editor" }] }).catch(() => {});

    await sessionLink(corvid, "Needs you From the editor").click();
    approved.open();
    await expect(chat(corvid)).toContainText(/notes\.txt.*Written, and/s);
    await expect(sessionLink(corvid, "Running From the editor")).toBeVisible();

    child.kill("SIGKILL");
    await expect(sessionLink(corvid, "Interrupted From the editor")).toBeVisible();
    await expect(chat(corvid).getByText("Written, and")).toHaveCount(1);
  });

  expect(await corvid.electron.evaluate(() => globalThis.notices)).not.toContain("Waiting for your answer");
});

import { byTask, delegate, finish, requestsOf } from "../subagents/support.ts";
import { expectAccessible } from "../support/accessibility.ts";
import { expect, test } from "../support/desktop.ts";
import { call, gate, never } from "../support/model.ts";

const files = {
  "src/session.ts": "export const lifetime = 3600;\n",
  "src/token.ts": "export const refresh = false;\n",
};
const request = "Find out why people are signed out early, and fix it";
const tasks = {
  audit: "Audit how sessions expire",
  trace: "Trace the token refresh path",
  callers: "List every caller of refreshToken",
  docs: "Check the docs against the real lifetime",
  load: "Load-test the sign-in endpoint",
};

test("a three-level tree is steered, survives a restart and can be browsed", async ({ launch }) => {
  const corvid = await launch({ files });
  const [looking, steered] = [gate(), gate()];
  const findings = {
    cause: "refresh is off",
    files: [
      { path: "src/token.ts", line: 1 },
      { path: "src/session.ts", line: 1 },
    ],
  };
  corvid.model.respond = byTask({
    [request]: [
      delegate(
        { name: "Audit", task: tasks.audit },
        { name: "Docs", agent: "scout", task: tasks.docs },
        { name: "Load", task: tasks.load },
      ),
      "Tokens were never refreshed. The evidence is at agent://Audit/Trace/Callers.",
    ],
    [tasks.audit]: [delegate({ name: "Trace", task: tasks.trace }), finish("Refresh was **off**; it is now on.")],
    [tasks.trace]: [
      delegate({ name: "Callers", agent: "scout", task: tasks.callers }),
      call("write", { path: "src/refresh.ts", content: "export const everySeconds = 600;\n" }),
      finish("Added a refresh timer."),
    ],
    [tasks.callers]: [
      () => (
        looking.open(),
        { text: ["Searching the source for callers.", steered], ...call("grep", { pattern: "refresh" }) }
      ),
      finish(findings),
      "Only `src/token.ts` decides it.",
    ],
    [tasks.docs]: [call("read", { path: "src/session.ts" }), finish("The docs say one hour, which is right.")],
    [tasks.load]: ({ last }) =>
      last.includes("Go on")
        ? finish("It holds 900 requests a second.")
        : call("yield", { error: "No server is running." }),
  });

  await corvid.send(request);
  await looking;
  const tree = () => corvid.page.getByRole("tree", { name: "Subagents" });
  const node = (name) =>
    tree()
      .getByRole("treeitem")
      .filter({ has: corvid.page.getByText(name, { exact: true }) });
  await corvid.page.getByRole("tab", { name: "Agents" }).click();
  await expect(node("Callers")).toHaveAttribute("aria-level", "3");
  await expect(node("Load")).toContainText("No server is running.");
  await corvid.screenshot("agents-tree");
  await expectAccessible(corvid.page);

  await tree().focus();
  for (const key of ["Home", "ArrowRight", "ArrowRight"]) await corvid.page.keyboard.press(key);
  const callers = () => corvid.page.getByRole("region", { name: "Subagent Audit.Trace.Callers" });
  await expect(callers()).toContainText("Searching the source for callers.");
  await callers().getByRole("textbox", { name: "Steer this agent" }).fill("Leave out the tests");
  await corvid.page.keyboard.press("Enter");
  await expect(callers()).toContainText("Leave out the tests");
  await corvid.screenshot("agents-steering");
  steered.open();
  await expect(corvid.page.getByText("Tokens were never refreshed.")).toBeVisible();
  expect(requestsOf(corvid.model, tasks.callers)[1].last).toBe("Leave out the tests");

  await corvid.restart();
  const { page } = corvid;
  await page.getByRole("link", { name: "agent://Audit/Trace/Callers" }).click();
  await expect(callers()).toContainText("refresh is off");
  await corvid.screenshot("agents-output");
  await expectAccessible(corvid.page);
  await callers().getByRole("textbox", { name: "jq query" }).fill('.files | map(.path) | join(" + ")');
  await page.keyboard.press("Enter");
  await expect(callers()).toContainText("src/token.ts + src/session.ts");
  await callers().getByRole("button", { name: "Copy agent:// link" }).click();
  await expect
    .poll(() => corvid.electron.evaluate(({ clipboard }) => clipboard.readText()))
    .toBe("agent://Audit/Trace/Callers");

  await callers().getByRole("textbox", { name: "Ask this agent a follow-up" }).fill("Which file decides it?");
  for (const name of ["Docs", "Callers"]) await node(name).click();
  await callers().getByRole("textbox", { name: "Ask this agent a follow-up" }).press("Enter");
  await expect(callers()).toContainText("decides it.");

  await node("Trace").click();
  await page.getByRole("tab", { name: "Files" }).click();
  await expect(page.getByRole("region", { name: "Subagent Audit.Trace" })).toContainText("refresh.ts");

  await page.getByRole("searchbox", { name: "Filter subagents" }).fill("failed");
  await expect(tree().getByRole("treeitem")).toHaveCount(1);
  await node("Load").click();
  await page.getByRole("region", { name: "Subagent Load" }).getByRole("button", { name: "Try again" }).first().click();
  await page.getByRole("searchbox", { name: "Filter subagents" }).fill("");
  await expect(node("Load").getByRole("img", { name: "Done" })).toBeVisible();

  await page.getByRole("radio", { name: "Timeline" }).click();
  await expect(tree().getByRole("img", { name: /^Waited .*, ran / })).toHaveCount(5);
  await page.getByRole("button", { name: /fill/i }).click();
  await page.getByRole("tab", { name: "Assignment" }).click();
  await corvid.screenshot("agents-timeline");
  await expectAccessible(corvid.page);
});

test("after a kill, a finished child is done, a running one is interrupted, and it can be stopped and resumed", async ({
  launch,
}) => {
  const corvid = await launch();
  let answers = false;
  corvid.model.respond = byTask({
    Go: [delegate({ name: "Quick", task: "q" }, { name: "Slow", task: "s" })],
    q: [finish("quick")],
    s: () => (answers ? finish("slow") : { text: ["Working", never] }),
  });
  const status = (name, label) =>
    corvid.page.getByRole("treeitem").filter({ hasText: name }).getByRole("img", { name: label });
  await corvid.send("Go");
  await expect(status("Quick", "Done")).toBeVisible();
  await expect(status("Slow", "Running")).toBeVisible();

  await corvid.restart({ kill: true });
  // A kill may come before the window has saved which session is in view.
  await corvid.page.getByRole("link", { name: "Interrupted Go" }).click();
  await expect(status("Quick", "Done")).toBeVisible();
  await status("Slow", "Interrupted").click();
  const slow = corvid.page.getByRole("region", { name: "Subagent Slow" });
  await slow.getByRole("button", { name: "Resume" }).first().click();
  await slow.getByRole("button", { name: "Stop agent" }).click();
  await expect(status("Slow", "Stopped")).toBeVisible();
  answers = true;
  await slow.getByRole("button", { name: "Resume" }).first().click();
  await expect(status("Slow", "Done")).toBeVisible();
});

test("the sidebar shows that a follow-up needs the user, though its root is idle", async ({ launch }) => {
  const corvid = await launch();
  const { page } = corvid;
  corvid.model.respond = byTask({
    Go: [delegate({ name: "Quick", task: "q" }), "All done."],
    q: [finish("quick"), call("write", { path: ".mcp.json", content: "{}" }), "I was refused."],
  });
  await corvid.send("Go");
  await expect(page.getByRole("link", { name: "Done Go" })).toBeVisible();
  await page.getByRole("treeitem").click();
  await page.getByRole("textbox", { name: "Ask this agent a follow-up" }).fill("Add a server");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Needs you Go" })).toBeVisible();
  await page.getByRole("button", { name: "Deny" }).click();
  await expect(page.getByRole("link", { name: "Done Go" })).toBeVisible();
});

test("a plan is sent back, edited and approved", async ({ launch }) => {
  const corvid = await launch();
  const { page, model } = corvid;
  model.script(
    "## Plan\n\n1. Add a cache.\n2. Add a second cache.",
    "## Plan\n\n1. Add one cache in `src/cache.ts`.",
    "Built.",
  );
  await corvid.send("/plan Make it faster");
  const card = page.getByRole("region", { name: "Plan" });
  await card.getByRole("button", { name: "Ask for changes" }).click();
  await card.getByRole("textbox").fill("One cache is enough");
  await card.getByRole("button", { name: "Ask for changes" }).click();
  await expect(page.getByText("Add one cache")).toBeVisible();
  await corvid.screenshot("plan");
  await expectAccessible(corvid.page);

  await card.getByRole("button", { name: "Edit" }).click();
  await card.getByRole("textbox", { name: "The plan" }).fill("1. Add one cache, with a size limit.");
  await page.getByRole("button", { name: "New session", exact: true }).click();
  await page.getByRole("navigation").getByRole("link").click();
  await card.getByRole("button", { name: "Approve and start" }).click();
  await expect(page.getByText("Built.")).toBeVisible();
  await expect(card).toBeHidden();
  expect(model.requests[2]).toMatchObject({
    last: expect.stringContaining("with a size limit"),
    tools: expect.arrayContaining(["edit"]),
  });
});

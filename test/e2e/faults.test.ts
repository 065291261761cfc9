import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/desktop.ts";
import { call } from "../support/model.ts";
import { button, chat } from "../support/window.ts";

test("a chat goes on once its moved repo has been located", async ({ launch }) => {
  const corvid = await launch();
  const { model, root } = corvid;
  model.script(call("write", { path: "notes.txt", content: "First.\n" }), "I wrote the notes.");
  await corvid.send("Write the notes");
  await expect(chat(corvid)).toContainText("I wrote the notes.");
  await corvid.quit();
  renameSync(corvid.repo, join(root, "storefront"));
  await corvid.start();
  const notice = corvid.page.getByText("This folder has been moved or deleted");
  await expect(notice).toBeVisible();
  await expect(chat(corvid)).toContainText("I wrote the notes.");
  await corvid.screenshot("moved");

  mkdirSync(join(root, "unrelated"));
  await corvid.pickFolder(join(root, "unrelated"));
  await button(corvid, "Locate folder…").click();
  await expect(corvid.page.getByText("Move the sessions to unrelated?")).toBeVisible();
  await corvid.screenshot("moved-unrelated");
  await button(corvid, "Cancel").click();

  await corvid.pickFolder(join(root, "storefront"));
  await button(corvid, "Locate folder…").click();
  await expect(notice).toBeHidden();
  model.script(call("write", { path: "more.txt", content: "Second.\n" }), "I added more.");
  await corvid.send("Add more");
  await expect(chat(corvid)).toContainText(/I wrote the notes.*I added more/s);
  expect(readFileSync(join(root, "storefront/more.txt"), "utf8")).toBe("Second.\n");
  expect((await corvid.call("desktop.state")).folders).toEqual([join(root, "storefront")]);
  await corvid.screenshot("moved-located");
});

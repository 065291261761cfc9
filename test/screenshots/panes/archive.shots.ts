import { join } from "node:path";
import { expect, test } from "../../support/desktop.ts";
import { jsonLines, ompLines } from "../../support/omp-session.ts";
import { writeFiles } from "../../support/place.ts";
import { button } from "../../support/window.ts";
import { escape, loadingAndFailed, markup, standIn } from "./support.ts";

test("importing from omp, and searching", async ({ launch }) => {
  const corvid = await launch();
  const { page, home, repo } = corvid;
  async function openImport() {
    await corvid.menu("Command Palette…");
    await page.getByRole("option", { name: "Import omp sessions" }).click();
  }
  await openImport();
  await expect(page.getByText(/no sessions here/)).toBeVisible();
  await corvid.screenshot("import-empty");
  await escape(corvid);
  const error = "The disk is full. Free some space, and try again.";
  await loadingAndFailed(corvid, "import", { commands: ["omp.sessions"], error, open: openImport });

  const deep = join(home, "code/clients/acme-international/platform/warehouse-inventory-synchronisation");
  const sessions = [
    [repo, "Speed up the importer"],
    [repo, `Escape ${markup} in product names`],
    [deep, "Find out why the nightly inventory synchronisation drops rows when two warehouses share a SKU"],
  ];
  writeFiles(deep, { "README.md": "" });
  for (const [index, [folder, title]] of sessions.entries()) {
    const lines = jsonLines(ompLines(folder, { id: `omp-${index}`, title }));
    writeFiles(home, { [`.omp/agent/sessions/-repo/${index}.jsonl`]: lines });
  }
  await openImport();
  await button(corvid, "Import 3 sessions").waitFor();
  await corvid.screenshot("import");
  writeFiles(home, { ".omp/agent/sessions/-repo/3.jsonl": jsonLines(ompLines(repo, { id: "omp-3" })) });
  await escape(corvid);
  await openImport();
  await button(corvid, "Import 4 sessions").waitFor();
  writeFiles(home, { ".omp/agent/sessions/-repo/3.jsonl": "Not a session" });
  await button(corvid, "Import 4 sessions").click();
  await expect(page.getByText("3.jsonl")).toBeVisible();
  await corvid.screenshot("import-problem");
  await button(corvid, "Done").click();
  await expect(page.getByText("Batched.")).toBeVisible();

  await corvid.menu("Search Sessions…");
  const box = page.getByRole("combobox", { name: "Search all sessions" });
  await box.waitFor();
  await corvid.screenshot("search-empty");
  await box.fill("row");
  await expect(page.getByRole("option")).toHaveCount(9);
  await corvid.screenshot("search");
  await box.fill("kubernetes");
  await expect(page.getByText(/^No message/)).toBeVisible();
  await corvid.screenshot("search-nothing");
  const found = await corvid.call("search.sessions", { query: "row" });
  await standIn(corvid, { "search.sessions": { value: { ...found, hits: found.hits.slice(0, 2), indexed: 0.37 } } });
  await box.fill("row");
  await expect(page.getByText(/^Indexing/)).toBeVisible();
  await corvid.screenshot("search-indexing");
  await escape(corvid);
  const open = () => corvid.menu("Search Sessions…").then(() => box.fill("row"));
  await loadingAndFailed(corvid, "search", { commands: ["search.sessions"], error, open });
});

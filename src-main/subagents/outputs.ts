import { mkdir, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Session } from "#main/agent/session";
import type { App } from "#main/app";
import { isMissing } from "#main/files/text-file";
import { sessionDir } from "#main/paths";
import { agentAddress } from "#shared/agent-ids";
import { jsonIn, messageOf } from "#shared/text";
import { extract, locate } from "./address";
import { jsonTools } from "./json-tools";

const listedOutputs = 50;

/** Each subagent's output is `<id>.md` in this folder of its root session. */
const folderOf = (app: App, rootId: string) => join(sessionDir(app.paths, rootId), "outputs");

const orMissing = (error: unknown) => (isMissing(error) ? undefined : Promise.reject(error));

export async function saveOutput(app: App, rootId: string, id: string, output: string): Promise<void> {
  const file = join(folderOf(app, rootId), `${id}.md`);
  await mkdir(folderOf(app, rootId), { recursive: true });
  // Not `replaceFile`, whose wait for the disk every child would pay: the yield call is in the log too.
  await writeFile(`${file}.part`, output);
  await rename(`${file}.part`, file);
}

export function outputOf(app: App, rootId: string, id: string): Promise<string | undefined> {
  return readFile(join(folderOf(app, rootId), `${id}.md`), "utf8").catch(orMissing);
}

/** The ids of the agents that have an output. */
export async function outputIds(app: App, rootId: string): Promise<string[]> {
  const files = (await readdir(folderOf(app, rootId)).catch(orMissing)) ?? [];
  return files.filter((file) => file.endsWith(".md")).map((file) => file.slice(0, -".md".length));
}

/** Reads an `agent://` address. Only names in the folder's listing are ever opened, so none leads out of it. */
export async function readOutput(address: string, { app, root, info }: Session): Promise<string> {
  const ids = await outputIds(app, root.id);
  const found = locate(address, new Set(ids), info.agent?.id);
  const output = found && (await outputOf(app, root.id, found.id));
  if (!found || output === undefined) throw new Error(`There is no output at ${address}. ${listing(ids)}`);
  if (found.keys.length === 0 && !found.query) return output;

  let json: string;
  try {
    const whole = jsonIn(output);
    if (whole === undefined) throw new Error("It is text, not JSON.");
    const value = extract(whole, found.keys);
    // Where nothing is extracted jq gets the text as it is, and so keeps very long numbers exact.
    json = found.keys.length === 0 ? output : JSON.stringify(value, undefined, 2);
  } catch (error) {
    throw new Error(`Cannot read ${address} from the output of ${found.id}. ${messageOf(error)} ${listing(ids)}`, {
      cause: error,
    });
  }
  return found.query ? jsonTools(app).jq(json, found.query) : json;
}

function listing(ids: string[]): string {
  if (ids.length === 0) return "No subagent has yielded an output yet.";
  const more = ids.length > listedOutputs ? `, and ${ids.length - listedOutputs} more` : "";
  return `The outputs are: ${ids.toSorted().slice(0, listedOutputs).map(agentAddress).join(", ")}${more}.`;
}

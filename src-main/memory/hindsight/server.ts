import * as z from "zod";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { ConnectionResult } from "#shared/features/memory";
import type { Settings } from "#shared/settings";
import { messageOf } from "#shared/text";
import { serverOf } from "./addressing";
import { Client, hasStatus, HindsightError, ignoring } from "./client";

/** Before this, concurrent appends lost turns; and before 0.8.6 a retry was stored twice. */
const oldestVersion = "0.9.1";

const tokenName = (url: string) => `hindsight:${url}`;
/** Lets a write that is pending for one server keep its token after the settings have moved on to another. */
const tokensUsed = owned((_app: App) => new Map<string, string | undefined>());

/** A token goes only to the server that it was given for. */
export async function connect(app: App, settings: Settings, url = serverOf(settings)): Promise<Client> {
  const saved = () => app.credentials.get(tokenName(url));
  if (url !== serverOf(settings)) return new Client(app, url, tokensUsed(app).get(url) ?? (await saved()), settings);
  const token = app.host.env.HINDSIGHT_API_TOKEN?.trim() || ((await saved()) ?? settings["hindsight.apiToken"]);
  tokensUsed(app).set(url, token);
  return new Client(app, url, token, settings);
}

export async function saveToken(app: App, settings: Settings, token: string): Promise<void> {
  const name = tokenName(serverOf(settings));
  await (token ? app.credentials.set(name, token) : app.credentials.delete(name));
}

export async function tokenPlace(app: App, settings: Settings) {
  if (app.host.env.HINDSIGHT_API_TOKEN?.trim()) return "env";
  return (
    (await app.credentials.placeOf(tokenName(serverOf(settings)))) ??
    (settings["hindsight.apiToken"] ? "config" : "none")
  );
}

/** Undefined where the server, or a proxy in front of it, does not tell. */
export async function versionOf(client: Client, signal: AbortSignal): Promise<string | undefined> {
  const answer = await client
    .request("GET", "/version", z.object({ api_version: z.string() }), { signal })
    .catch(ignoring(404));
  return answer?.api_version;
}

/** What to tell the user, if the version is too old. */
export function tooOld(version: string | undefined): string | undefined {
  if (!version || version.localeCompare(oldestVersion, "en", { numeric: true }) >= 0) return undefined;
  return `This server runs Hindsight ${version}, which can lose or repeat turns. Upgrade it to ${oldestVersion} or later.`;
}

export async function listBanks(client: Client, signal: AbortSignal): Promise<{ id: string; memories: number }[]> {
  const bank = z.object({ bank_id: z.string(), fact_count: z.number().catch(0) });
  const banks = await client.list("/v1/default/banks", bank, { signal }, "banks");
  return banks.map(({ bank_id, fact_count }) => ({ id: bank_id, memories: fact_count }));
}

/** The version needs no token, so the banks are listed too. */
export async function testConnection(client: Client, signal: AbortSignal): Promise<ConnectionResult> {
  try {
    const version = await versionOf(client, signal);
    const outdated = tooOld(version);
    if (outdated) return { result: "oldServer", message: outdated };
    await listBanks(client, signal);
    if (!version)
      return {
        result: "oldServer",
        message: `This server does not give its version. Corvid needs ${oldestVersion} or later.`,
      };
    return { result: "ok", message: `Connected to Hindsight ${version} at ${client.url}.` };
  } catch (error) {
    const message = messageOf(error);
    if (hasStatus(error, 401, 403)) return { result: "wrongToken", message };
    return { result: error instanceof HindsightError && !error.status ? "unreachable" : "failed", message };
  }
}

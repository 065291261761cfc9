import { exec } from "node:child_process";
import { promisify } from "node:util";
import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import { launchEnvironment, userEnvironment } from "#main/processes/environment";
import type { KeySource } from "#shared/features/models";
import type { Provider } from "./registry";

const commandTimeoutMs = 10_000;
const commandOutputs = owned((_app: App) => new Map<string, Promise<string>>());

export function credentialName(providerId: string): string {
  return `model:${providerId}`;
}

/** A provider's key: from models.yml, then the one saved in Corvid, then its usual variable. */
export async function findKey(app: App, provider: Provider): Promise<{ key: string; source: KeySource } | undefined> {
  const configured = provider.apiKey && (await configuredValue(app, provider.apiKey));
  if (configured) return { key: configured, source: { kind: "modelsFile" } };

  const name = credentialName(provider.id);
  const place = await app.credentials.placeOf(name);
  const saved = place && (await app.credentials.get(name));
  if (place && saved) return { key: saved, source: { kind: place } };

  for (const variable of provider.keyVariables) {
    const key = await variableValue(app, variable);
    if (key) return { key, source: { kind: "variable", variable } };
  }
  return undefined;
}

/** A key or header in models.yml is `!command`, the name of a variable, or the value itself. */
export async function configuredValue(app: App, text: string): Promise<string | undefined> {
  if (text.startsWith("!")) return commandOutput(app, text.slice(1));
  const variable = variableNamedBy(text);
  return variable ? variableValue(app, variable) : app.host.env[text]?.trim() || text;
}

/** `MY_KEY` and `$KEY` can only mean a variable, whereas `EMPTY` is the key that some servers ask for. */
export function variableNamedBy(text: string): string | undefined {
  return (/^\$\{?(\w+)\}?$/.exec(text) ?? /^([A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET))$/.exec(text))?.[1];
}

async function variableValue(app: App, name: string): Promise<string | undefined> {
  return (app.host.env[name] || (await launchEnvironment(app))[name])?.trim() || undefined;
}

function commandOutput(app: App, command: string): Promise<string> {
  const outputs = commandOutputs(app);
  const run = async () => {
    const env = await userEnvironment(app);
    const options = {
      env,
      cwd: app.paths.home,
      timeout: commandTimeoutMs,
      signal: app.scope.signal,
      windowsHide: true,
    };
    try {
      return (await promisify(exec)(command, options)).stdout.trim();
    } catch {
      outputs.delete(command);
      throw new Error("A key command in models.yml failed or took over 10 seconds. Run it in a terminal to see why.");
    }
  };
  return outputs.getOrInsertComputed(command, run);
}

import type { App } from "#main/app";
import testPrompt from "#resources/prompts/model-test.md?raw";
import type { CommandArguments, CommandOutput } from "#shared/commands";
import type { ModelInfo, ProviderInfo } from "#shared/features/models";
import { messageOf } from "#shared/text";
import { credentialName, findKey } from "./keys";
import type { Provider } from "./registry";

const testSeconds = 90;
const ping = { name: "ping", description: "Confirms the connection.", schema: { type: "object", properties: {} } };

export async function describeProviders(app: App): Promise<CommandOutput<"models.providers">> {
  const { ours, problems } = await app.models.file.read();
  const keyProblems: string[] = [];
  const describe = async (provider: Provider): Promise<ProviderInfo> => {
    const { id, name, baseUrl, keyPage, suggested } = provider;
    const found = await findKey(app, provider).catch(
      (error: unknown) => void keyProblems.push(`${name}: ${messageOf(error)}`),
    );
    return {
      id,
      name,
      kind: provider.keyVariables.length > 0 ? "hosted" : provider.configured ? "custom" : "local",
      baseUrl,
      connected: provider.needsKey ? found !== undefined : provider.configured,
      key: found?.source,
      keyPage,
      removable: ours.has(id),
      suggested: suggested && `${id}/${suggested}`,
    };
  };
  const providers = await Promise.all((await app.models.providers()).map(describe));
  return {
    providers,
    problems: [...problems, ...keyProblems],
    modelsFile: app.models.file.path,
    keyFile: app.credentials.file,
  };
}

export async function modelsOf(app: App, id: string): Promise<ModelInfo[]> {
  return app.models.offeredBy(await providerNamed(app, id));
}

/** Asks for a tool call, since an agent is of little use with a model that cannot make one. */
export async function testModel(app: App, selector: string): Promise<CommandOutput<"models.test">> {
  const model = await app.models.resolve(selector, { ...app.settings.current, "retry.maxRetries": 0 });
  const started = performance.now();
  const reply = await model.stream({
    system: "",
    context: [{ type: "user", seq: 0, at: 0, text: testPrompt.trim() }],
    tools: [ping],
    thinking: "off",
    signal: AbortSignal.any([app.scope.signal, AbortSignal.timeout(testSeconds * 1000)]),
  });
  if (reply.stop === "failed") throw new Error(reply.failure.message);
  if (reply.stop === "stopped" && reply.parts.length === 0) {
    throw new Error(
      `${model.ref} gave no answer in ${testSeconds} seconds. A local model may still be loading: try again.`,
    );
  }
  return {
    ms: Math.round(performance.now() - started),
    callsTools: reply.parts.some(({ type }) => type === "toolCall"),
  };
}

export async function setKey(app: App, id: string, key: string | undefined): Promise<void> {
  const name = credentialName((await providerNamed(app, id)).id);
  await (key ? app.credentials.set(name, key) : app.credentials.delete(name));
  app.events.changed("models");
}

export async function findLocalServers(app: App): Promise<string[]> {
  const candidates = (await app.models.providers()).filter((provider) => !provider.configured && !provider.needsKey);
  const found = (await Promise.all(candidates.map((provider) => whereItAnswers(app, provider)))).flat();
  for (const { id, baseUrl, api } of found) await app.models.file.write(id, { baseUrl, api, discovery: { type: id } });
  app.events.changed("models");
  return found.map(({ id }) => id);
}

/** The provider at the first of its usual addresses that lists models, if one does. */
function whereItAnswers(app: App, provider: Provider): Promise<Provider[]> {
  const places = [provider, ...(provider.alsoAt ? [{ ...provider, baseUrl: provider.alsoAt }] : [])];
  return Promise.any(places.map((place) => app.models.offeredBy(place).then(() => [place]))).catch(() => []);
}

/** The key goes to the keychain, and the rest to models.yml. */
export async function addServer(
  app: App,
  { id, baseUrl, api, key, models }: CommandArguments<"models.addServer">,
): Promise<void> {
  // A new address under an old name would be sent the old one's key.
  const namesake = (await app.models.providers()).find((provider) => provider.id.toLowerCase() === id.toLowerCase());
  if (namesake?.configured || namesake?.needsKey)
    throw new Error(`There is already a provider called ${id}. Choose another name.`);

  const listing =
    models.length > 0
      ? { models: models.map((model) => ({ id: model })) }
      : { discovery: { type: "openai-models-list" } };
  await app.models.file.write(id, { baseUrl, api, ...listing });
  await setKey(app, id, key);
}

export async function removeServer(app: App, id: string): Promise<void> {
  if (!(await app.models.file.read()).ours.has(id)) throw new Error(`${id} is not defined in ${app.models.file.path}.`);
  await app.models.file.write(id, undefined);
  await app.credentials.delete(credentialName(id));
  await app.settings.update("modelRoles", (roles) =>
    Object.fromEntries(Object.entries(roles).filter(([, model]) => !model.startsWith(`${id}/`))),
  );
  app.events.changed("models");
}

async function providerNamed(app: App, id: string): Promise<Provider> {
  const provider = (await app.models.providers()).find((each) => each.id === id);
  if (!provider) throw new Error(`There is no provider called ${id}.`);
  return provider;
}

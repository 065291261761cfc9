import type { App } from "#main/app";
import { owned } from "#main/async/owned";
import type { ModelInfo } from "#shared/features/models";
import type { Settings } from "#shared/settings";
import { catalogued, lookUp, pricingFrom } from "./catalogue";
import { Endpoint } from "./endpoint";
import { findKey, variableNamedBy } from "./keys";
import type { Model } from "./model";
import { type CustomProviders, type ModelFields, ModelsFile } from "./models-file";
import { type Provider, providersOf } from "./registry";
import { streamWithRetries } from "./retries";
import { choiceOf } from "./selector";
import { serverOf, Unreachable } from "./server";

const assumedWindow = 128_000;

/** What follows from one state of the models.yml files. */
const derived = owned((custom: CustomProviders) => ({
  providers: providersOf(custom),
  /** The model that part of an id was found to mean. It stays that one, and no step waits for the lists again. */
  matches: new Map<string, string>(),
  endpoints: new Map<string, { key: string | undefined; endpoint: Promise<Endpoint> }>(),
}));

/** Turns names and roles into models that can be called. */
export class Models {
  readonly #app: App;
  #file: ModelsFile | undefined;

  constructor(app: App) {
    this.#app = app;
  }

  get file(): ModelsFile {
    return (this.#file ??= new ModelsFile(this.#app.paths));
  }

  /** `selector` is `provider/id`, a bare id or `@role`, with an optional `:thinking`. Throws if it cannot be used. */
  async resolve(selector: string, settings: Settings): Promise<Model> {
    const choice = choiceOf(selector, settings, this.#app.host);
    const endpoint = await this.#endpoint(choice.name);
    await endpoint.askForWindow();
    const thinking = choice.thinking ?? settings.defaultThinkingLevel;
    return {
      ref: endpoint.spec.ref,
      contextWindow: endpoint.spec.contextWindow,
      thinking: endpoint.spec.reasoning ? thinking : undefined,
      stream: (request) =>
        streamWithRetries(endpoint, { ...request, thinking: request.thinking ?? thinking }, settings),
    };
  }

  /** Gets a model ready while the user is typing. Whatever is wrong with it is left for the request to report. */
  async warmUp(selector: string, settings: Settings): Promise<void> {
    const prepare = async () => (await this.#endpoint(choiceOf(selector, settings, this.#app.host).name)).warmUp();
    await prepare().catch(() => {});
  }

  async providers(): Promise<Provider[]> {
    return derived(await this.file.read()).providers;
  }

  /** The environment variables that may hold a model's key. */
  async keyVariables(): Promise<string[]> {
    const { env } = this.#app.host;
    return (await this.providers()).flatMap(({ keyVariables, apiKey = "", headers = {} }) => {
      const secretHeaders = Object.entries(headers).filter(([name]) => /auth|key|token|secret/i.test(name));
      const values = [apiKey, ...secretHeaders.map(([, value]) => value)];
      return [...keyVariables, ...values.flatMap((value) => variableNamedBy(value) ?? (env[value] ? value : []))];
    });
  }

  /** The providers that are set up. A local server counts once it is in models.yml: none is probed unasked. */
  async connected(): Promise<Provider[]> {
    const providers = await this.providers();
    const hasKey = async (provider: Provider) => Boolean(await findKey(this.#app, provider).catch(() => undefined));
    const ready = await Promise.all(providers.map(async (each) => (each.needsKey ? hasKey(each) : each.configured)));
    return providers.filter((_, index) => ready[index]);
  }

  /** A provider's models: those in models.yml, then its server's or the catalogue's. */
  async offeredBy(provider: Provider): Promise<ModelInfo[]> {
    const listed = provider.models ?? [];
    const found = provider.discovers ? await this.#discover(provider) : await catalogued(provider);
    const all = [...listed, ...found.filter(({ id }) => !listed.some((model) => model.id === id))];
    return all.map((model) => {
      const fields: ModelFields = { ...model, ...provider.modelOverrides?.[model.id] };
      const { name = model.id, contextWindow } = fields;
      return { ref: `${provider.id}/${model.id}`, name, provider: provider.name, contextWindow };
    });
  }

  /** The models of every connected provider that answers. */
  async available(): Promise<ModelInfo[]> {
    const lists = (await this.connected()).map((provider) => this.offeredBy(provider).catch(() => []));
    return (await Promise.all(lists)).flat();
  }

  async #locate(name: string | undefined, custom: CustomProviders): Promise<{ provider: Provider; id: string }> {
    const [providerId, ...rest] = name?.split("/") ?? [];
    const provider = derived(custom).providers.find(({ id }) => id.toLowerCase() === providerId?.toLowerCase());
    // Going on without a broken entry could send the user's code to a provider that they meant to avoid.
    const isUnsafe = name ? provider && custom.inDoubt(provider.id) : custom.problems.length > 0;
    if (isUnsafe) throw new Error(`${custom.problems.join(" ")} Mend it, then try again.`);
    if (provider && rest.length > 0) return { provider, id: rest.join("/") };

    const ref = name ? await this.#search(name, custom) : await this.#firstUsable();
    if (ref) return this.#locate(ref, custom);
    const advice =
      custom.problems.length > 0
        ? "Mend it, or choose another model."
        : `Connect one in Settings > Models, set a key such as ANTHROPIC_API_KEY, or add a provider to ${this.file.path}.`;
    throw new Error(
      [name ? `There is no model "${name}".` : "No model is set up.", ...custom.problems, advice].join(" "),
    );
  }

  async #search(name: string, custom: CustomProviders): Promise<string | undefined> {
    const { matches } = derived(custom);
    const wanted = name.toLowerCase();
    if (matches.has(wanted)) return matches.get(wanted);
    const refs = (await this.available()).map(({ ref }) => ref);
    const match =
      refs.find((ref) => ref.toLowerCase().endsWith(`/${wanted}`)) ??
      refs.find((ref) => ref.toLowerCase().includes(wanted));
    if (match) matches.set(wanted, match);
    return match;
  }

  async #firstUsable(): Promise<string | undefined> {
    for (const provider of await this.connected()) {
      const id = provider.models?.[0]?.id ?? provider.suggested;
      const ref = id ? `${provider.id}/${id}` : (await this.offeredBy(provider).catch(() => []))[0]?.ref;
      if (ref) return ref;
    }
    // One that only lacks its key is chosen all the same, so that the user hears of the key.
    const keyless = (await this.providers()).find(({ configured, models }) => configured && models?.[0]);
    return keyless && `${keyless.id}/${keyless.models?.[0]?.id}`;
  }

  async #endpoint(name: string | undefined): Promise<Endpoint> {
    const custom = await this.file.read();
    const { provider, id } = await this.#locate(name, custom);
    const key = (await findKey(this.#app, provider))?.key;
    if (provider.needsKey && !key) {
      const variable = variableNamedBy(provider.apiKey ?? "") ?? provider.keyVariables[0];
      const advice = `Add one in Settings > Models${variable ? `, or set ${variable}` : ""}.`;
      throw new Error(`There is no API key for ${provider.name}. ${advice}`);
    }
    const { endpoints } = derived(custom);
    const ref = `${provider.id}/${id}`;
    const known = endpoints.get(ref);
    if (known && known.key === key) return known.endpoint;
    const forget = () => endpoints.delete(ref);
    const endpoint = this.#describe(provider, id, key, forget);
    endpoints.set(ref, { key, endpoint });
    endpoint.catch(forget);
    return endpoint;
  }

  /** Calls `askAgain` if a server that lists its own models was not there to say how large its context is. */
  async #describe(provider: Provider, id: string, key: string | undefined, askAgain: () => void): Promise<Endpoint> {
    const listed = provider.models?.find((model) => model.id === id);
    if (!listed && !provider.discovers && !provider.catalogue) {
      const ids = provider.models?.map((model) => model.id).join(", ");
      throw new Error(`${provider.name} has no model "${id}" in models.yml. Its models are: ${ids}.`);
    }
    const fields: ModelFields = { ...listed, ...provider.modelOverrides?.[id] };
    const server = await serverOf(this.#app, provider, key, fields);

    const unlisted = (error: unknown) => {
      if (provider.discovers && error instanceof Unreachable) askAgain();
      return [];
    };
    const saysAll = fields.contextWindow && fields.cost;
    const facts = provider.catalogue && !saysAll ? await lookUp(provider.catalogue, id) : undefined;
    const stated = fields.contextWindow ?? facts?.contextWindow;
    const served = !stated && (provider.discovers || facts) ? await this.#discover(provider).catch(unlisted) : [];
    const spec = {
      ...server,
      ref: `${provider.id}/${id}`,
      id,
      providerName: provider.name,
      contextWindow: stated ?? served.find((model) => model.id === id)?.contextWindow ?? assumedWindow,
      serverKind: fields.contextWindow ? undefined : (provider.discovery?.type ?? provider.id),
      maxTokens: fields.maxTokens,
      reasoning: fields.reasoning ?? provider.reasoning ?? false,
      pricing: fields.cost ? pricingFrom(fields.cost) : facts?.pricing,
      quirks: { supportsImages: fields.input?.includes("image"), ...provider.compat, ...fields.compat },
    };
    return new Endpoint(spec, this.#app);
  }

  async #discover(provider: Provider) {
    const { discover } = await import("./discovery");
    return discover(this.#app, await serverOf(this.#app, provider, (await findKey(this.#app, provider))?.key));
  }
}

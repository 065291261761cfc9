import type { Usage } from "#shared/content";
import type { ModelFields } from "./models-file";
import type { Provider } from "./registry";

type Tokens = Omit<Usage, "cost">;
export type Pricing = (tokens: Tokens) => number;

/** The catalogue is a megabyte of script, so it is loaded only for a model that it may know. */
const load = () => import("@pydantic/genai-prices");

export function pricingFrom(cost: NonNullable<ModelFields["cost"]>): Pricing {
  return ({ input, output, cacheRead, cacheWrite }) =>
    (input * cost.input + output * cost.output + cacheRead * cost.cacheRead + cacheWrite * cost.cacheWrite) / 1e6;
}

/** What the catalogue knows of a model. Its prices take in the higher tiers of long contexts. */
export async function lookUp(providerId: string, id: string): Promise<{ contextWindow?: number; pricing: Pricing }> {
  const { calcPrice } = await load();
  const pricing: Pricing = ({ input, output, cacheRead, cacheWrite }) => {
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      output_tokens: output,
    };
    return calcPrice(usage, id, { providerId })?.total_price ?? 0;
  };
  return { contextWindow: calcPrice({}, id, { providerId })?.model.context_window, pricing };
}

/** The models of a provider that are worth offering, newest first. */
export async function catalogued({ catalogue, offers }: Provider): Promise<(ModelFields & { id: string })[]> {
  if (!catalogue) return [];
  const models = (await load()).findProvider({ providerId: catalogue })?.models ?? [];
  // A gateway's list, whose ids name each model's maker, keeps hundreds that are long gone. They have no size.
  return models
    .filter((model) => model.context_window || !model.id.includes("/"))
    .filter((model) => !model.deprecated && (offers?.test(model.id) ?? true))
    .map((model) => ({ id: model.id, name: model.name, contextWindow: model.context_window }))
    .reverse();
}

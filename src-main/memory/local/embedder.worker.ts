import { readFile } from "node:fs/promises";
import { workerData } from "node:worker_threads";
import { Tokenizer } from "@huggingface/tokenizers";
// The WebAssembly runtime is slower than the native one, but needs no install script and runs everywhere.
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { serveCalls } from "#main/async/worker-calls";
import { keywordsOf } from "../words";
import { dimensions, type Embedding, toSigns, toVector } from "./embedding";

/** The length that the model was trained on. */
const maxTokens = 256;

const paths: { tokenizer: string; weights: string } = workerData;
env.wasm.numThreads = 1;
const tokenizer = new Tokenizer(JSON.parse(await readFile(paths.tokenizer, "utf8")), {});
const model = await InferenceSession.create(await readFile(paths.weights));

async function embed(text: string): Promise<Embedding> {
  const encoded: { ids: number[]; tokens: string[] } = tokenizer.encode(text.slice(0, maxTokens * 8));
  const ids = encoded.ids.slice(0, maxTokens);
  const row = (values: number[]) => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length]);
  const { last_hidden_state: states } = await model.run({
    input_ids: row(ids),
    attention_mask: row(ids.map(() => 1)),
    token_type_ids: row(ids.map(() => 0)),
  });
  if (!(states?.data instanceof Float32Array)) throw new Error("The embedding model gave no output.");
  return pool(encoded.tokens.slice(0, maxTokens), states.data);
}

/** Sums the tokens' states over the whole text, and over each word, whose later pieces begin with `##`. */
function pool(tokens: string[], states: Float32Array): Embedding {
  const whole = new Float32Array(dimensions);
  const words: { word: string; sum: Float32Array }[] = [];
  tokens.forEach((token, index) => {
    if (!token.startsWith("##")) words.push({ word: "", sum: new Float32Array(dimensions) });
    const last = words.at(-1)!;
    last.word += token.replace(/^##/, "");
    states.subarray(index * dimensions, (index + 1) * dimensions).forEach((value, at) => {
      whole[at]! += value;
      last.sum[at]! += value;
    });
  });
  return {
    vector: toVector(whole),
    words: words
      .filter(({ word }) => keywordsOf(word)[0] === word)
      .map(({ word, sum }) => ({ word, signs: toSigns(sum) })),
  };
}

export type EmbedderWorker = { embed: typeof embed };
serveCalls<EmbedderWorker>({ embed });

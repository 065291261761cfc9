import { asksWhen, keywordsOf, timeWords } from "../words";
import { closest, cosine, type Embedding, packed } from "./embedding";
import type { Indexed, SearchIndex } from "./search-index";

/** What each kind of evidence adds to a memory's score. `npm run bench:recall` measures a change to these. */
const weights = {
  words: 0.5,
  meaning: 6.5,
  wordMeaning: 15,
  /** The same, where each word of the query may find its match in a neighbour. */
  passage: 17,
  date: 2.6,
  /** The query asks when, and it speaks of a time. */
  time: 3.5,
  /** The query names its subject. */
  subject: 3,
  /** Per e-fold of length: a longer memory says more, and both other measures favour short ones. */
  length: 0.7,
  /** A document tends to open with its point. This halves by the fourth line. */
  opening: 2,
  /** One that asks something is less likely to be the answer. */
  asks: -1.1,
  /** A share of the best score in its document. */
  document: 0.45,
  /** A share of the meaning of a question that it follows. */
  question: 0.8,
};

/** What a memory borrows from its neighbours one and two places before it, and after it. */
const shares = {
  words: { previous: [0.7, 0.5], next: [0.5, 0.3] },
  passage: { previous: [0.9, 0.8], next: [0.8, 0.7] },
  meaning: { previous: [0.1, 0.4], next: [0.45] },
};
type Shares = typeof shares.words;
const directions = ["previous", "next"] as const;

/** Without a word in common, a memory needs this cosine to be a result at all. */
const leastCosine = 0.2;
/** How many of the best are compared with the query word by word. */
const shortlist = 200;
const maxTerms = 32;

interface Term {
  word: string;
  places: number[];
  rarity: number;
}

/** Gives the numbers of the best memories, best first. Without an embedding, ranks on words alone. */
export function rank(index: SearchIndex, query: string, embedding: Embedding | undefined, limit: number): number[] {
  const { memories } = index;
  const keywords = keywordsOf(query);
  const terms = termsOf(index, "text", keywords);
  const words = wordScores(index, terms);
  const dates = dateScores(index, keywords);
  const cosines = cosinesOf(index, embedding);
  const meaning = aboveAverage(cosines, index.embedded);
  const named = new Set(keywords);
  const timed = new Set(asksWhen(query) ? index.find("text", ...timeWords) : []);

  function scoresOf(places: number[], passages?: Map<number, number>): Float32Array {
    const bestInDocument = new Float32Array(memories.length);
    for (const place of places) {
      const { first } = memories[place]!;
      bestInDocument[first] = Math.max(bestInDocument[first]!, words[place]! + meaning[place]!);
    }
    const scores = new Float32Array(memories.length).fill(-Infinity);
    for (const place of places) {
      const memory = memories[place]!;
      scores[place] =
        words[place]! +
        dates[place]! +
        meaning[place]! +
        meaningAround(memories, place, meaning) +
        (passages?.get(place) ?? 0) +
        weights.document * bestInDocument[memory.first]! +
        (timed.has(place) ? weights.time : 0) +
        prior(memory, named);
    }
    return scores;
  }

  const matching = [...memories.keys()].filter(
    (place) => words[place] || dates[place] || cosines[place]! >= leastCosine,
  );
  let best = bestOf(scoresOf(matching), Math.max(limit, shortlist));
  if (embedding) {
    const { alone, passages } = wordMeanings(index, embedding, terms, best);
    for (const [place, score] of alone) meaning[place]! += score;
    best = bestOf(scoresOf(best, passages), limit);
  }
  return best.slice(0, limit).map((place) => memories[place]!.n);
}

/** Visits the neighbours of the memory at `from`, each with its share. */
function around(memories: Indexed[], from: number, given: Shares, visit: (place: number, share: number) => void): void {
  for (const direction of directions) {
    let place: number | undefined = from;
    for (const share of given[direction]) {
      place = memories[place]![direction];
      if (place === undefined) break;
      visit(place, share);
    }
  }
}

function termsOf(index: SearchIndex, column: "text" | "date", keywords: string[]): Term[] {
  return keywords.map((word) => {
    const places = index.find(column, word);
    return { word, places, rarity: Math.log((index.memories.length + 1) / (places.length + 0.5)) };
  });
}

/** BM25, where a memory that lacks a word borrows it from a neighbour in its document. */
function wordScores({ memories, totalLength }: SearchIndex, terms: Term[]): Float32Array {
  const found = terms.filter(({ places }) => places.length > 0);
  const rarest = found.sort((a, b) => b.rarity - a.rarity).slice(0, maxTerms);
  // Keeps a long prompt's many words from drowning out its meaning.
  const weight = weights.words / Math.sqrt(Math.max(1, rarest.length / 8));
  const averageLength = totalLength / memories.length;
  const total = new Float32Array(memories.length);
  const ofTerm = new Float32Array(memories.length);
  // Seen from the memory that has the word, those that borrow it lie the other way.
  const lent = { previous: shares.words.next, next: shares.words.previous };

  for (const { places, rarity } of rarest) {
    ofTerm.fill(0);
    for (const place of places) {
      const score = (weight * rarity * 2.2) / (1.3 + (0.9 * memories[place]!.length) / averageLength);
      ofTerm[place] = Math.max(ofTerm[place]!, score);
      around(memories, place, lent, (other, share) => (ofTerm[other] = Math.max(ofTerm[other]!, share * score)));
    }
    for (let place = 0; place < total.length; place++) total[place]! += ofTerm[place]!;
  }
  return total;
}

/** For a query such as "what broke in March". A bare number is taken for a day only beside a month. */
function dateScores(index: SearchIndex, keywords: string[]): Float32Array {
  const scores = new Float32Array(index.memories.length);
  const terms = termsOf(index, "date", keywords).filter(({ places }) => places.length > 0);
  if (terms.every(({ word }) => /^\d\d?$/.test(word))) return scores;
  for (const { places, rarity } of terms) for (const place of places) scores[place]! += weights.date * rarity;
  return scores;
}

function cosinesOf({ memories, vectors }: SearchIndex, embedding: Embedding | undefined): Float32Array {
  const cosines = new Float32Array(memories.length);
  if (!embedding) return cosines;
  for (let place = 0; place < cosines.length; place++) cosines[place] = cosine(embedding.vector, vectors, place);
  return cosines;
}

/** A memory that is not embedded yet counts as average. */
function aboveAverage(cosines: Float32Array, embedded: boolean[]): Float32Array {
  const known = embedded.reduce((count, is) => count + Number(is), 0);
  const average = cosines.reduce((sum, value) => sum + value, 0) / known;
  return cosines.map((value, place) => (embedded[place] ? weights.meaning * (value - average) : 0));
}

function meaningAround(memories: Indexed[], place: number, meaning: Float32Array): number {
  const { previous } = memories[place]!;
  let sum = previous !== undefined && memories[previous]!.asks ? weights.question * Math.max(0, meaning[previous]!) : 0;
  around(memories, place, shares.meaning, (other, share) => (sum += share * Math.max(0, meaning[other]!)));
  return sum;
}

function prior({ length, subject, depth, asks }: Indexed, named: Set<string>): number {
  return (
    weights.length * Math.log(Math.min(length, 400) || 1) +
    weights.opening / (1 + depth / 3) +
    (asks ? weights.asks : 0) +
    (subject.some((word) => named.has(word)) ? weights.subject : 0)
  );
}

function bestOf(scores: Float32Array, count: number): number[] {
  const least = scores.toSorted().at(-count) ?? -Infinity;
  const best: number[] = [];
  scores.forEach((score, place) => {
    if (score >= least && score > -Infinity) best.push(place);
  });
  return best.sort((a, b) => scores[b]! - scores[a]! || b - a).slice(0, count);
}

/**
 * Matches each word of the query with the closest word of a memory, which finds "bought" for "purchase".
 * Scores `places` and their neighbours alone, and `places` as passages together with those neighbours.
 */
function wordMeanings(index: SearchIndex, query: Embedding, terms: Term[], places: number[]) {
  const rarities = new Map(terms.map(({ word, rarity }) => [word, rarity]));
  const words = query.words.map(({ word, signs }) => ({ signs: packed(signs), rarity: rarities.get(word) ?? 0 }));
  const rarest = words.sort((a, b) => b.rarity - a.rarity).slice(0, maxTerms);
  const whole = rarest.reduce((sum, { rarity }) => sum + rarity, 0) || 1;

  const read = new Set(places);
  for (const place of places) around(index.memories, place, shares.passage, (other) => read.add(other));
  const alone = new Map<number, number[]>();
  for (const [place, signs] of index.wordSigns([...read])) {
    const matches = rarest.map((word) => (word.rarity / whole) * closest(word.signs, signs));
    alone.set(place, matches);
  }

  const passages = new Map<number, number[]>();
  for (const place of places) {
    const best = alone.get(place)?.slice();
    if (!best) continue;
    around(index.memories, place, shares.passage, (other, share) =>
      alone.get(other)?.forEach((match, word) => (best[word] = Math.max(best[word]!, share * match))),
    );
    passages.set(place, best);
  }
  return { alone: centred(alone, weights.wordMeaning), passages: centred(passages, weights.passage) };
}

/** Adds up each memory's matches, less the average of those sums. */
function centred(matches: Map<number, number[]>, weight: number): Map<number, number> {
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const average = sum([...matches.values()].map(sum)) / matches.size;
  return new Map([...matches].map(([place, values]) => [place, weight * (sum(values) - average)]));
}

import { contextOf } from "#main/agent/context";
import type { Session } from "#main/agent/session";
import { owned } from "#main/async/owned";
import type { Feature, Turn } from "#main/feature";
import reminderPrompt from "#resources/prompts/rule-reminder.md?raw";
import triggeredPrompt from "#resources/prompts/rule-triggered.md?raw";
import type { Delta } from "#shared/content";
import type { Note } from "#shared/entries";
import { limits } from "#shared/limits";
import { fill } from "#shared/text";
import type { Found } from "../discovery/scan";
import { isRunaway, matchesGlobs, matchingPatterns } from "../matching";
import { pathForRule, rulesFor, ruleText } from "./apply";
import type { Rule, Stream } from "./rule";

/** `armed` rules watch the next reply. `reminders` are from rules that matched without interrupting. */
const stateOf = owned((_: Turn) => ({
  armed: new Set<Found<Rule>>(),
  reminders: [] as Note[],
  warnings: new Set<string>(),
}));

/** Rules with a `condition`: they cost no tokens until a reply matches it. */
export const triggeredRulesFeature: Feature = {
  async beforeStep(turn) {
    const state = stateOf(turn);
    if (state.reminders.length > 0) await turn.session.append(...state.reminders.splice(0));
    state.armed = new Set(await armedRules(turn.session));
  },
  watchReply: (turn) => (stateOf(turn).armed.size > 0 ? watchReply(turn) : undefined),
  beforeStop: (turn) => stateOf(turn).reminders.shift(),
  async afterTurn(turn) {
    for (const text of stateOf(turn).warnings) await turn.session.append({ type: "notice", level: "warning", text });
  },
};

/** A rule that the model can still see is not repeated, unless the settings ask for that after a gap. */
async function armedRules(session: Session): Promise<Found<Rule>[]> {
  const rules = rulesFor(session, "triggered");
  if (rules.length === 0) return [];
  const gap = session.settings["ttsr.repeatMode"] === "once" ? Infinity : session.settings["ttsr.repeatGap"];
  const recent = new Set<string>();
  let replies = 0;
  for (const entry of contextOf(await session.history()).reverse()) {
    if (entry.type === "assistant" && ++replies >= gap) break;
    if (entry.type === "note") recent.add(entry.source);
  }
  return rules.filter(({ name }) => !recent.has(`rule:${name}`));
}

function watchReply(turn: Turn): (delta: Delta) => Note | undefined {
  const { session } = turn;
  const { armed, reminders, warnings } = stateOf(turn);
  const tails = new Map<string, Tail>();
  let spentMs = 0;

  function see(delta: Delta): Note | undefined {
    const key = `${delta.type} ${delta.tool}`;
    const tail = tails.getOrInsertComputed(key, () => new Tail(delta.type === "toolInput"));
    const text = tail.add(delta.text);
    const watching = [...armed].flatMap((rule) => {
      const path = tail.path && pathForRule(rule, session, tail.path);
      return rule.triggers
        .filter(
          ({ pattern, streams }) => !isRunaway(pattern) && streams.some((stream) => covers(stream, rule, delta, path)),
        )
        .map(({ pattern }) => ({ rule, pattern }));
    });
    const matched = matchingPatterns(
      watching.map(({ pattern }) => pattern),
      text,
    );
    for (const { rule, pattern } of watching) {
      if (isRunaway(pattern))
        warnings.add(
          `The condition of the rule \`${rule.name}\` takes too long to match, so it is ignored. Simplify it.`,
        );
      if (!matched.has(pattern) || !armed.delete(rule)) continue;
      if (interrupts(rule, session, delta)) return noteFor(rule, triggeredPrompt, "interrupted the reply");
      reminders.push(noteFor(rule, reminderPrompt, "matched the reply"));
    }
    return undefined;
  }

  return (delta) => {
    if (spentMs > limits.ruleWatchMs)
      return void warnings.add("The rules' conditions took too long, so the end of a reply went unchecked.");
    const startedAt = performance.now();
    const note = see(delta);
    spentMs += performance.now() - startedAt;
    return note;
  };
}

function covers(stream: Stream, rule: Rule, delta: Delta, path: string | undefined): boolean {
  if (stream.type !== delta.type || (stream.tool && stream.tool !== delta.tool)) return false;
  return [stream.globs ?? [], rule.globs].every(
    (globs) => globs.length === 0 || (path !== undefined && matchesGlobs(globs, path)),
  );
}

function interrupts(rule: Rule, session: Session, { type }: Delta): boolean {
  const mode = rule.interruptMode ?? session.settings["ttsr.interruptMode"];
  return mode === "always" || mode === (type === "toolInput" ? "tool-only" : "prose-only");
}

function noteFor(rule: Found<Rule>, prompt: string, what: string): Note {
  return {
    type: "note",
    source: `rule:${rule.name}`,
    text: fill(prompt, { rule: ruleText(rule) }),
    label: `Rule ${rule.name} ${what}`,
  };
}

const escapes: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/** The end of one stream of a reply, so that a match can span pieces while the cost of each stays bounded. */
class Tail {
  /** The file that a tool's arguments name. */
  path: string | undefined;
  #text = "";

  constructor(private readonly isJson: boolean) {}

  /** Gives the text to match. A tool's arguments arrive as JSON, and conditions are about the text inside it. */
  add(piece: string): string {
    this.#text = this.#text.slice(-limits.ruleWindowChars) + piece;
    if (!this.isJson) return this.#text;
    const path = [...this.#text.matchAll(/"path"\s*:\s*"([^"]*)"/g)].at(-1)?.[1];
    if (path) this.path = unescapeJson(path);
    // Text that an edit takes out is not the model's: a rule must not stop it from removing what the rule forbids.
    return unescapeJson(this.#text.replace(/"oldText"\s*:\s*"(?:[^"\\]|\\.)*"?/g, ""));
  }
}

function unescapeJson(text: string): string {
  return text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code?: string, letter = "") =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (escapes[letter] ?? letter),
  );
}

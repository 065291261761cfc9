type Emit = (type: "text" | "reasoning", text: string) => void;

const openTag = "<think>";
const closeTag = "</think>";

/** Some servers leave a model's reasoning at the start of its text, between think tags. This takes it out as it streams. */
export class ThinkTags {
  readonly #emit: Emit;
  #state: "start" | "inside" | "after" | "text" = "start";
  /** Text that may yet turn out to be part of a tag. */
  #held = "";

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  push(piece: string): void {
    if (this.#state === "text") return this.#emit("text", piece);
    const text = this.#held + piece;
    const trimmed = text.trimStart();
    this.#held = "";
    switch (this.#state) {
      case "start":
        if (trimmed.startsWith(openTag)) this.#enter("inside", trimmed.slice(openTag.length));
        else if (openTag.startsWith(trimmed)) this.#held = text;
        else this.#enter("text", text);
        return;
      case "inside": {
        const close = text.indexOf(closeTag);
        const sure = close >= 0 ? close : Math.max(0, text.length - closeTag.length);
        this.#emit("reasoning", text.slice(0, sure));
        if (close >= 0) this.#enter("after", text.slice(close + closeTag.length));
        else this.#held = text.slice(sure);
        return;
      }
      case "after":
        if (trimmed) this.#enter("text", trimmed);
    }
  }

  /** Lets go of what is held, because no more of this text is coming. */
  end(): void {
    if (this.#held) this.#emit(this.#state === "inside" ? "reasoning" : "text", this.#held);
    this.#held = "";
  }

  #enter(state: "inside" | "after" | "text", rest: string): void {
    this.#state = state;
    this.push(rest);
  }
}

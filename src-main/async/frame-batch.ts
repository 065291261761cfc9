const frameMs = 16;

/** Gathers items into one batch a frame. After a quiet spell the first batch leaves at once, so an echo feels instant. */
export class FrameBatch<Item> {
  readonly #deliver: (items: Item[]) => void;
  #items: Item[] = [];
  #timer: NodeJS.Timeout | undefined;
  #deliveredAt = -Infinity;

  constructor(deliver: (items: Item[]) => void) {
    this.#deliver = deliver;
  }

  add(item: Item): void {
    this.#items.push(item);
    this.#timer ??= setTimeout(() => this.flush(), Math.max(0, this.#deliveredAt + frameMs - performance.now()));
  }

  flush(): void {
    const items = this.#items;
    this.discard();
    if (items.length === 0) return;
    this.#deliveredAt = performance.now();
    this.#deliver(items);
  }

  discard(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#items = [];
  }
}

/** Those who want to hear of one kind of change. One that throws does not keep the news from the rest. */
export class Listeners<News extends unknown[] = []> {
  readonly #listeners = new Set<(...news: News) => unknown>();

  constructor(private readonly report: (error: unknown) => void) {}

  /** Returns a function that takes the listener back. */
  add(listener: (...news: News) => unknown): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Never rejects. */
  async tell(...news: News): Promise<void> {
    await Promise.all([...this.#listeners].map((listener) => Promise.try(listener, ...news).catch(this.report)));
  }
}

/** Work that a check did not wait for. */
export class Patience {
  readonly #onNews: () => void;
  readonly #pending = new Set<Promise<void>>();

  constructor(onNews: () => void) {
    this.#onNews = onNews;
  }

  /** The work says whether its result changes anything. It must not reject. */
  follow(work: Promise<boolean>): void {
    const followed = work.then((isNews) => {
      this.#pending.delete(followed);
      if (isNews) this.#onNews();
    });
    this.#pending.add(followed);
  }

  async settled(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }
}

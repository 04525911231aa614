/** Limits how many tasks run at once. Waiters start in the order that they came. */
export class Semaphore {
  readonly size: number;
  #free: number;
  #waiting: (() => void)[] = [];
  #next = 0;

  constructor(size: number) {
    this.size = size;
    this.#free = size;
  }

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((start) => this.#waiting.push(start));
    try {
      return await task();
    } finally {
      this.#release();
    }
  }

  #release(): void {
    const start = this.#waiting[this.#next];
    if (start) {
      this.#next++;
      start();
    } else {
      this.#waiting = [];
      this.#next = 0;
      this.#free++;
    }
  }
}

export interface Waiter {
  readonly priority: number;
  readonly arrival: number;
  readonly start: () => void;
}

export function goesFirst(a: Waiter, b: Waiter): boolean {
  return a.priority === b.priority ? a.arrival < b.arrival : a.priority > b.priority;
}

/** The highest priority first, and among equals the earliest. */
export class Queue {
  #waiters: Waiter[] = [];
  #next = 0;

  get first(): Waiter | undefined {
    return this.#waiters[this.#next];
  }

  add(waiter: Waiter): void {
    let [low, high] = [this.#next, this.#waiters.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (goesFirst(waiter, this.#waiters[middle]!)) high = middle;
      else low = middle + 1;
    }
    this.#waiters.splice(low, 0, waiter);
  }

  take(): Waiter {
    const waiter = this.#waiters[this.#next++]!;
    if (this.#next === this.#waiters.length) [this.#waiters, this.#next] = [[], 0];
    return waiter;
  }
}

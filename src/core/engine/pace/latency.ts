import { entryOf } from '../../../base/index.ts';

export const MOST_AT_ONCE = 64;
/** A quicker turn is mostly computing, which more turns at once do not speed up. */
const SHORTEST_WAIT_MS = 25;
const BASELINE_TURNS = 10;
/** How much longer than their baseline turns may take while the limit rises, and before it falls. */
const HOLDING = 1.3;
const GROWING = 1.6;
const SMOOTHING = 0.1;

/** How many turns one provider configuration can bear at once, judged by how long they take. */
export class LatencyLimit {
  readonly #least: number;
  /** The mean of the first turns of each sort, since a bucket is read more slowly than a tag. */
  readonly #baselines = new Map<string, { mean: number; count: number }>();
  #slowdown = 1;
  limit: number;

  constructor(least: number) {
    this.#least = least;
    this.limit = least;
  }

  /** One more for each turn doubles the limit in a round. It rises only while others wait, or it would be untested. */
  observe(sort: string, ms: number, isFull: boolean): void {
    const baseline = entryOf(this.#baselines, sort, () => ({ mean: 0, count: 0 }));
    if (baseline.count < BASELINE_TURNS) baseline.mean += (ms - baseline.mean) / ++baseline.count;
    if (ms < SHORTEST_WAIT_MS && baseline.mean < SHORTEST_WAIT_MS) return;
    this.#slowdown += (ms / Math.max(baseline.mean, 1) - this.#slowdown) * SMOOTHING;
    if (this.#slowdown > GROWING) this.limit = Math.max(this.limit - 1, this.#least);
    else if (this.#slowdown < HOLDING && isFull) this.limit = Math.min(this.limit + 1, MOST_AT_ONCE);
  }
}

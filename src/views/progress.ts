import type { ProgressPhase } from '../app/events.ts';
import { plural } from '../base/index.ts';
import type { EngineEvent } from '../core/engine/index.ts';

const TICK_MS = 1000;
const LOG_SECONDS = 30;
/** An estimate from less than this would be noise. */
const LEAST_DONE = 3;
const LEAST_SECONDS = 5;

/** Counts the steps of a refresh or an apply. It holds no address or value, and calls back every second until it is closed. */
export class Progress {
  readonly #phase: ProgressPhase;
  readonly #total: number | undefined;
  readonly #onTick: () => void;
  #timer: NodeJS.Timeout | undefined;
  #done = 0;
  #failed = 0;
  #running = 0;
  #began = 0;
  #lastEnd = 0;
  #logged = 0;

  constructor(phase: ProgressPhase, total: number | undefined, onTick: () => void) {
    this.#phase = phase;
    this.#total = total;
    this.#onTick = onTick;
  }

  note(event: EngineEvent): void {
    if (!event.type.startsWith(this.#phase) || !('addr' in event) || event.addr.resource.mode !== 'managed') return;
    if (event.type.endsWith('-start')) {
      this.#running++;
      this.#began ||= Date.now();
      this.#timer ??= setInterval(this.#onTick, TICK_MS).unref();
      return;
    }
    this.#running--;
    this.#lastEnd = Date.now();
    if (event.type.endsWith('-errored')) this.#failed++;
    else this.#done++;
  }

  /** Like "Apply: 12 of 40 done, 3 running, about 2 minutes left". None before the first step, or after the last. */
  lines(): string[] {
    const [done, failed, running] = [this.#done, this.#failed, this.#running];
    // A plan in rounds may read an object again.
    const total = this.#total === undefined ? undefined : Math.max(this.#total, done + failed + running);
    if (!this.#began || done + failed === total) return [];
    const parts = [
      `${done}${total === undefined ? '' : ` of ${total}`} done`,
      failed > 0 && `${failed} failed`,
      `${running} running`,
      total !== undefined && failed === 0 && this.#timeLeft(total - done),
    ];
    return [`${this.#phase === 'apply' ? 'Apply' : 'Refresh'}: ${parts.filter(Boolean).join(', ')}`];
  }

  /** The same, but only once in each half minute. */
  dueForLog(): string[] {
    const turn = Math.floor((Date.now() - this.#began) / 1000 / LOG_SECONDS);
    if (turn === this.#logged) return [];
    this.#logged = turn;
    return this.lines();
  }

  close(): void {
    clearInterval(this.#timer);
  }

  /** From the pace so far. Once a slow step has outlasted the estimate, nothing tells how long it will take. */
  #timeLeft(steps: number): string | undefined {
    const now = Date.now();
    if (this.#done < LEAST_DONE || now - this.#began < LEAST_SECONDS * 1000) return undefined;
    const expected = ((this.#lastEnd - this.#began) / this.#done) * steps;
    const seconds = (expected - (now - this.#lastEnd)) / 1000;
    if (seconds <= 0) return undefined;
    return `about ${seconds > 55 ? plural(Math.round(seconds / 60), 'minute') : `${Math.ceil(seconds / 5) * 5} seconds`} left`;
  }
}

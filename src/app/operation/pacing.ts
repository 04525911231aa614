// What `-parallelism` asks for, and the durations that one run leaves for the next.
import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Failure } from '../../base/index.ts';
import type { Durations, Neighbours, Pacing, TurnKind } from '../../core/engine/index.ts';
import { readJson, writeAtomically } from '../../system/files/index.ts';
import type { RootModule } from '../root/root-module.ts';

export const DEFAULT_PARALLELISM = 10;
/** A shorter turn does not make a chain worth hurrying. */
const SHORTEST_NOTED_MS = 100;

/** A number is exact. With none, only the refresh finds its own pace, and with `auto` everything does. */
export type Parallelism = number | 'auto' | undefined;

export function checkParallelism(parallelism: Parallelism): void {
  if (typeof parallelism === 'number' && (!Number.isInteger(parallelism) || parallelism < 1))
    throw new Failure('Invalid parallelism value', 'It must be 1 or more.');
}

export function widthOf(parallelism: Parallelism): number {
  return typeof parallelism === 'number' ? parallelism : DEFAULT_PARALLELISM;
}

export function pacingOf(
  parallelism: Parallelism,
  durations: Durations,
  stop: AbortSignal,
  neighbours: Neighbours,
): Pacing {
  const harmless: TurnKind[] = typeof parallelism === 'number' ? [] : ['refresh', 'plan'];
  // Each call that waits listens for it.
  setMaxListeners(0, stop);
  return {
    flexible: new Set(parallelism === 'auto' ? [...harmless, 'read', 'write', 'delete'] : harmless),
    // With `auto`, the user has asked for crowds in every root module.
    neighbours: parallelism === undefined ? neighbours : undefined,
    stop,
    now: () => performance.now(),
    pause: (ms) => (ms === 0 ? setImmediate() : setTimeout(ms, undefined, { signal: stop }).catch(() => undefined)),
    durations,
  };
}

/** In the user's cache, by root module. It holds the addresses of blocks, without keys. A damaged file counts as none. */
export class StoredDurations implements Durations {
  readonly #path: string;
  readonly #last: Readonly<Record<string, unknown>>;
  readonly #noted = new Map<string, number>();
  readonly isKnown: boolean;
  #turns = 0;

  constructor({ cacheDir, dir }: RootModule) {
    this.#path = join(cacheDir, 'durations', `${createHash('sha256').update(dir).digest('hex')}.json`);
    this.#last = Object(readJson(this.#path)) as Record<string, unknown>;
    this.isKnown = Object.keys(this.#last).length > 0;
  }

  of(kind: TurnKind, blockId: string): number {
    const ms = this.#last[`${kind} ${blockId}`];
    return typeof ms === 'number' && ms >= SHORTEST_NOTED_MS ? ms : 0;
  }

  note(kind: TurnKind, blockId: string, ms: number): void {
    this.#turns++;
    if (ms < SHORTEST_NOTED_MS && !this.isKnown) return;
    const key = `${kind} ${blockId}`;
    this.#noted.set(key, Math.max(this.#noted.get(key) ?? 0, Math.round(ms)));
  }

  /** With so few turns that none had to wait, the order cannot matter. */
  save(width: number): void {
    if (this.#noted.size === 0 || this.#turns <= width) return;
    const all = Object.entries({ ...this.#last, ...Object.fromEntries(this.#noted) });
    const long = all.filter(([, ms]) => typeof ms === 'number' && ms >= SHORTEST_NOTED_MS);
    try {
      writeAtomically(this.#path, JSON.stringify(Object.fromEntries(long)), { sync: false });
    } catch {
      // An unwritable cache costs only speed.
    }
  }
}

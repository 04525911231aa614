// What lies before and after the selected change. No filter has a say here: what depends on it does so all the same.
import type { PageBlock, PageData, PageEntry } from '../review/page-data.ts';
import { count } from './dom.ts';

/** Thousands of boxes would tell nobody anything. */
const MOST_NEEDED = 7;
const MOST_USERS = 7;

export interface Neighbour {
  readonly index: number;
  readonly block: PageBlock;
  /** Those that the selected change may have to do with, the gravest first. None if it does not change. */
  readonly entries: readonly PageEntry[];
  /** The likeliest of them. */
  readonly closest: PageEntry | undefined;
  readonly isSelected: boolean;
}

export interface Surroundings {
  readonly drawn: readonly Neighbour[];
  /** Neighbours for which the picture has no room. */
  readonly leftOut: number;
  /** At any distance, the nearest first. */
  readonly dependants: readonly Neighbour[];
}

export class Neighbours {
  readonly #blocks: readonly PageBlock[];
  readonly #users: number[][];
  readonly #entries: PageEntry[][];

  constructor({ blocks, entries }: PageData) {
    this.#blocks = blocks;
    this.#users = blocks.map(() => []);
    this.#entries = blocks.map(() => []);
    for (const [index, { needs }] of blocks.entries()) for (const needed of needs) this.#users[needed]!.push(index);
    for (const entry of entries) if (entry.block !== undefined) this.#entries[entry.block]!.push(entry);
  }

  around(selected: PageEntry, start: number): Surroundings {
    const needed = nearestFirst(start, (index) => this.#blocks[index]!.needs);
    const users = nearestFirst(start, (index) => this.#users[index]!);
    const describe = (index: number): Neighbour => {
      const entries = index === start ? [selected] : this.#entries[index]!.filter((entry) => mayMeet(entry, selected));
      const scores = entries.map((entry) => sharedKeys(entry, selected));
      const closest = entries[scores.indexOf(scores.reduce((a, b) => Math.max(a, b), 0))];
      return { index, block: this.#blocks[index]!, entries, closest, isSelected: index === start };
    };
    const drawn = new Set([start, ...needed.slice(0, MOST_NEEDED), ...users.slice(0, MOST_USERS)]);
    return {
      drawn: Array.from(drawn, describe),
      leftOut: new Set([start, ...needed, ...users]).size - drawn.size,
      dependants: users.map(describe),
    };
  }
}

/** A set is walked in the order in which it grows. */
function nearestFirst(start: number, next: (index: number) => readonly number[]): number[] {
  const found = new Set([start]);
  for (const index of found) for (const further of next(index)) found.add(further);
  return [...found].slice(1);
}

/** Two instances of one module call cannot depend on each other. */
function mayMeet(a: PageEntry, b: PageEntry): boolean {
  for (const [depth, [name, key]] of a.steps.entries()) {
    if (name !== b.steps[depth]?.[0]) break;
    if (key !== b.steps[depth][1]) return false;
  }
  return true;
}

/** What is "prod" in one block mostly goes with what is "prod" in the next. */
function sharedKeys(a: PageEntry, b: PageEntry): number {
  return a.steps.filter(([, key]) => key !== 0 && b.steps.some(([, other]) => other === key)).length;
}

/** Like "update", "create 3, destroy 1" or "unchanged". */
export function tally({ entries }: Neighbour): string {
  const counts = new Map<string, number>();
  for (const {
    kinds: [kind],
  } of entries)
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const parts = Array.from(counts, ([kind, number]) => (entries.length > 1 ? `${kind} ${count(number)}` : kind));
  return parts.join(', ') || 'unchanged';
}

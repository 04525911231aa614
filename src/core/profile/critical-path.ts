// What the turns of one phase had to wait for. A turn is taken to have waited for every turn that ended before it
// began and whose block it depends on, or, as deletes do, whose block depends on it. Two blocks of one module
// wait for each other only inside the same instance of it.
import { entryOf } from '../../base/index.ts';
import type { Turn } from './timings.ts';

interface Finish {
  readonly turn: Turn;
  readonly time: number;
  readonly after: Finish | undefined;
}

/** The longest chain of turns that wait for each other: no parallelism makes the phase shorter than this. */
export function criticalPath(turns: readonly Turn[]): Turn[] {
  const path: Turn[] = [];
  for (let finish = replay(turns, Infinity); finish; finish = finish.after) path.push(finish.turn);
  return path.reverse();
}

/** How long the same turns would take with this many at once. */
export function timeWith(turns: readonly Turn[], parallelism: number): number {
  return replay(turns, parallelism)?.time ?? 0;
}

export function mostAtOnce(turns: readonly Turn[]): number {
  const ends = Float64Array.from(turns, ({ end }) => end).sort();
  let ended = 0;
  return Float64Array.from(turns, ({ start }) => start)
    .sort()
    .reduce((most, start, begun) => {
      while (ends[ended]! <= start) ended++;
      return Math.max(most, begun + 1 - ended);
    }, 0);
}

/** Gives the turn that would end last. */
function replay(turns: readonly Turn[], parallelism: number): Finish | undefined {
  const related = relatedBlocks(turns);
  const [byStart, byEnd] = [turns.toSorted((a, b) => a.start - b.start), turns.toSorted((a, b) => a.end - b.end)];
  const finishes = new Map<Turn, Finish>();
  const modulePaths = new Map(turns.map(({ addr }) => [addr.blockId, addr.module.path]));
  // By block, by block in one module instance, and by instance for the two halves of a replacement.
  const latest = new Map<string, Finish | undefined>();
  const slots = parallelism < turns.length ? new Float64Array(parallelism) : undefined;
  let last: Finish | undefined;
  let ended = 0;

  for (const turn of byStart) {
    for (let done; (done = finishes.get(byEnd[ended]!)) && done.turn.end <= turn.start; ended++) {
      const { id, blockId, module } = done.turn.addr;
      for (const key of [blockId, `${blockId} ${module.id}`, `=${id}`]) latest.set(key, later(latest.get(key), done));
    }
    let after = latest.get(`=${turn.addr.id}`);
    const { path, id } = turn.addr.module;
    for (const block of related.get(turn.addr.blockId)!)
      after = later(after, latest.get(modulePaths.get(block) === path ? `${block} ${id}` : block));
    const ready = after?.time ?? 0;
    const slot = slots ? bestSlot(slots, ready) : 0;
    const finish = { turn, after, time: Math.max(ready, slots?.[slot] ?? 0) + turn.end - turn.start };
    if (slots) slots[slot] = finish.time;
    finishes.set(turn, finish);
    last = later(last, finish);
  }
  return last;
}

/** The one that came free last before a turn is ready, so that it keeps no slot idle. Failing that, the next to come free. */
function bestSlot(freeAt: Float64Array, ready: number): number {
  const isBetter = (a: number, b: number): boolean => (a <= ready && b <= ready ? a > b : a < b);
  return freeAt.reduce((best, free, index) => (isBetter(free, freeAt[best]!) ? index : best), 0);
}

function later(a: Finish | undefined, b: Finish | undefined): Finish | undefined {
  return !a || (b && b.time > a.time) ? b : a;
}

function relatedBlocks(turns: readonly Turn[]): Map<string, Set<string>> {
  const related = new Map<string, Set<string>>();
  const of = (block: string): Set<string> => entryOf(related, block, () => new Set<string>());
  for (const [block, dependencies] of new Map(turns.map(({ addr, dependencies: ids }) => [addr.blockId, ids]))) {
    of(block);
    for (const other of dependencies) {
      of(block).add(other);
      of(other).add(block);
    }
  }
  return related;
}

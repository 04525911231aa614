import type { InstanceKey, Target } from '../../../model/addrs/index.ts';
import { describeRange, entryOf, stronglyConnected, type Diagnostics } from '../../../base/index.ts';
import type { Config, Moved } from '../../../model/config/index.ts';
import { AddressTree, ANY, withAnyKey, type Segment } from './address-tree.ts';

/** A `moved` block, with its addresses taken from the root. */
export interface Move {
  readonly block: Moved;
  readonly config: Config;
  readonly from: readonly Segment[];
  readonly to: readonly Segment[];
}

/** Every `moved` block, in an order that lets chains run through. */
export function collectMoves(root: Config, sink: Diagnostics): Move[] {
  const moves: Move[] = [];
  const collect = (config: Config, prefix: readonly Segment[]): void => {
    for (const block of config.module.moved) {
      // Without a key on either side, a whole resource or call moves, and each instance keeps its key.
      const isWhole = lastKey(block.from) === undefined && lastKey(block.to) === undefined;
      moves.push({
        block,
        config,
        from: [...prefix, ...segments(block.from, isWhole)],
        to: [...prefix, ...segments(block.to, isWhole)],
      });
    }
    for (const [name, child] of config.children) collect(child, [...prefix, { name: `module.${name}`, key: ANY }]);
  };
  collect(root, []);
  const errors = sink.errorCount;
  const ambiguity = new AmbiguityCheck(sink);
  for (const move of moves) ambiguity.add(move);
  return sink.errorCount > errors ? [] : inOrder(moves, sink);
}

function lastKey({ resource, key, module }: Target): InstanceKey {
  return resource ? key : module.steps.at(-1)?.key;
}

function segments({ module, resource, key }: Target, isWhole: boolean): Segment[] {
  const all: Segment[] = module.steps.map((step) => ({ name: `module.${step.name}`, key: step.key }));
  if (resource) all.push({ name: resource.id, key });
  return isWhole ? withAnyKey(all) : all;
}

function pathOf(address: readonly Segment[]): string {
  return address.map(({ name }) => name).join('.');
}

/** An object can go to only one address, and an address can take only one object. */
export class AmbiguityCheck {
  readonly #seen = { from: new Map<string, Move>(), to: new Map<string, Move>() };
  readonly #sink: Diagnostics;

  constructor(sink: Diagnostics) {
    this.#sink = sink;
  }

  add(move: Move): void {
    const { block } = move;
    if (exact(move.from) === exact(move.to)) {
      const detail = `This block moves ${block.from.id} to where it already is. Remove it.`;
      return this.#sink.error('Redundant move statement', detail, block.range);
    }
    for (const [end, other] of [
      ['from', 'to'],
      ['to', 'from'],
    ] as const) {
      const earlier = entryOf(this.#seen[end], exact(move[end]), () => move);
      if (exact(earlier[other]) === exact(move[other])) continue;
      const detail = `The block at ${describeRange(earlier.block.range)} also moves ${end} ${block[end].id}, but ${other} ${earlier.block[other].id}. Keep only one of them.`;
      this.#sink.error('Ambiguous move statements', detail, block.range);
    }
  }
}

function exact(address: readonly Segment[]): string {
  return address.map(({ name, key }) => `${name} ${key === ANY ? '*' : JSON.stringify(key)}`).join(' ');
}

function inOrder(moves: readonly Move[], sink: Diagnostics): Move[] {
  const [arriving, leaving] = [new AddressTree<number>(), new AddressTree<number>()];
  for (const [index, { from, to }] of moves.entries()) {
    arriving.add(to, index);
    leaving.add(from, index);
  }
  const earlier: number[][] = moves.map(() => []);
  for (const [index, move] of moves.entries()) {
    for (const address of [move.from, move.to]) {
      for (let length = 1; length <= address.length; length++) {
        const actsUnderEveryKey = address[length - 1]!.key === ANY;
        // An address lies inside its modules, and one instance lies inside its whole resource or call.
        const isInside = (end: readonly Segment[]): boolean =>
          length < address.length || (!actsUnderEveryKey && end.at(-1)!.key === ANY);
        const othersIn = (tree: AddressTree<number>): number[] =>
          tree
            .at(address.slice(0, length))
            .filter((other) => other !== index)
            .sort((a, b) => a - b);
        // A move follows one that brings its source, or what it acts in.
        for (const other of othersIn(arriving))
          if (address === move.from || isInside(moves[other]!.to)) earlier[index]!.push(other);
        // It goes before one that takes that away, unless only a module's key changes and it acts under every key.
        for (const other of othersIn(leaving)) {
          const { from, to } = moves[other]!;
          if (isInside(from) && (!actsUnderEveryKey || pathOf(from) !== pathOf(to))) earlier[other]!.push(index);
        }
      }
    }
  }
  const components = stronglyConnected(moves.length, (index) => earlier[index]!);
  for (const cycle of components.filter(({ length }) => length > 1)) {
    const lines = cycle
      .map((index) => moves[index]!.block)
      .map(({ from, to, range }) => `  ${describeRange(range)}: ${from.id} to ${to.id}`);
    sink.error(
      'Cyclic dependency in move statements',
      `These moves lead in a circle, so the object has nowhere to end up:\n${lines.join('\n')}`,
    );
  }
  return components.flat().map((index) => moves[index]!);
}

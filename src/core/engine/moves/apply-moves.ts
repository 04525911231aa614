import {
  instanceAddr,
  moduleAddr,
  type InstanceAddr,
  type InstanceKey,
  type ModuleStep,
} from '../../../model/addrs/index.ts';
import { Diagnostics } from '../../../base/index.ts';
import type { Config } from '../../../model/config/index.ts';
import type { RefGraph } from '../../eval/index.ts';
import type { State, StoredInstance } from '../../../model/state/index.ts';
import { AddressTree, ANY, segmentsOf, type Segment } from './address-tree.ts';
import { ImpliedMoves } from './implied-moves.ts';
import { collectMoves, type Move } from './statements.ts';

export interface MovedState {
  readonly stored: State;
  /** Each moved instance as it was stored, by its new address. */
  readonly origins: ReadonlyMap<string, StoredInstance>;
}

/** Gives stored objects their new addresses: by `moved` blocks, and where a block gained or lost `count`. */
export function applyMoves(state: State, moves: readonly Move[], graph: RefGraph, sink: Diagnostics): MovedState {
  const mover = new Mover(state);
  for (const move of moves) applyMove(mover, move);
  const implied = new ImpliedMoves(moves, graph);
  // A block may name a module by the key that it has only now got.
  if (applyImplied(mover, (addr, origin) => implied.ofModules(addr, origin)))
    for (const move of moves) applyMove(mover, move);
  applyImplied(mover, (addr, origin) => implied.ofResource(addr, origin));
  if (mover.blocked.size > 0) {
    const detail = `These objects stay where they are, because the state already has an object at their new address. The plan may destroy them; to keep one instead, use "loam state mv" or "loam state rm" first.\n${[...mover.blocked].join('\n')}`;
    sink.warn('Unresolved resource instance address changes', detail);
  }
  return { stored: mover.state, origins: mover.origins };
}

/** Gives the addresses that an object may have had before the configuration's `moved` blocks, however long ago they acted. */
export function formerAddresses(config: Config): (addr: InstanceAddr) => InstanceAddr[] {
  // The plan reports what is wrong with the blocks.
  const moves = collectMoves(config, new Diagnostics());
  const arriving = new AddressTree<number>();
  for (const [index, { to }] of moves.entries()) arriving.add(to, index);
  const before = (addr: InstanceAddr, end: number): InstanceAddr[] =>
    segmentsOf(addr)
      .flatMap((_, last, segments) => arriving.at(segments.slice(0, last + 1)))
      .filter((index) => index < end)
      .flatMap((index) => {
        const former = destination(addr, reversed(moves[index]!));
        return [former, ...before(former, index)];
      });
  return (addr) => before(addr, moves.length);
}

function reversed({ block, config, from, to }: Move): Move {
  return { block: { ...block, from: block.to, to: block.from }, config, from: to, to: from };
}

class Mover {
  readonly state: State;
  readonly origins = new Map<string, StoredInstance>();
  readonly blocked = new Set<string>();
  #index: AddressTree<StoredInstance> | undefined;

  constructor(state: State) {
    this.state = state.clone();
  }

  under(address: readonly Segment[]): StoredInstance[] {
    if (!this.#index) {
      this.#index = new AddressTree();
      for (const instance of this.state.instances()) this.#index.add(segmentsOf(instance.addr), instance);
    }
    return this.#index.under(address);
  }

  move(instance: StoredInstance, addr: InstanceAddr): void {
    const { id } = instance.addr;
    const moved = { ...instance, addr };
    const origin = this.origins.get(id) ?? instance;
    this.origins.delete(id);
    this.origins.set(addr.id, origin);
    this.state.remove(id);
    this.state.put(moved);
    this.#index?.delete(segmentsOf(instance.addr), instance);
    this.#index?.add(segmentsOf(addr), moved);
  }
}

function depthOf({ path }: Config): number {
  return path === '' ? 0 : path.split('.').length / 2;
}

function applyMove(mover: Mover, move: Move): void {
  // What would land in a module instance that already has the destination stays. In a module's move, any object there counts.
  const taken = new Set(mover.under(move.to).map(({ addr }) => addr.module.id));
  for (const instance of mover.under(move.from)) {
    const addr = destination(instance.addr, move);
    if (taken.has(addr.module.id)) mover.blocked.add(`  - ${instance.addr.id} could not move to ${addr.id}`);
    else mover.move(instance, addr);
  }
}

function destination(addr: InstanceAddr, { from, to, block, config }: Move): InstanceAddr {
  const depth = depthOf(config);
  const source = segmentsOf(addr);
  const keptKey = source[from.length - 1]!.key;
  const keyAt = (index: number): InstanceKey => {
    const { key } = to[index]!;
    return index < depth ? source[index]!.key : key === ANY ? keptKey : key;
  };
  const { resource } = block.to;
  const steps: ModuleStep[] = to
    .slice(0, resource ? -1 : undefined)
    .map(({ name }, index) => ({ name: name.slice('module.'.length), key: keyAt(index) }));
  if (resource) return instanceAddr(moduleAddr(steps), resource, keyAt(to.length - 1));
  return instanceAddr(moduleAddr([...steps, ...addr.module.steps.slice(from.length)]), addr.resource, addr.key);
}

/** Whether anything moved. */
function applyImplied(
  mover: Mover,
  destinationOf: (addr: InstanceAddr, origin: InstanceAddr) => InstanceAddr | undefined,
): boolean {
  let hasMoved = false;
  for (const instance of [...mover.state.instances()]) {
    const { addr } = instance;
    const implied = destinationOf(addr, mover.origins.get(addr.id)?.addr ?? addr);
    if (!implied) continue;
    const isTaken = mover.state.get(implied.id) !== undefined;
    if (isTaken) mover.blocked.add(`  - ${addr.id} could not move to ${implied.id}`);
    else mover.move(instance, implied);
    hasMoved ||= !isTaken;
  }
  return hasMoved;
}

import { instanceAddr, moduleAddr, type InstanceAddr, type InstanceKey } from '../../../model/addrs/index.ts';
import type { Config, Repetition } from '../../../model/config/index.ts';
import type { RefGraph } from '../../eval/index.ts';
import { AddressTree, segmentsOf, withAnyKey, type Segment } from './address-tree.ts';
import type { Move } from './statements.ts';

/**
 * Adding `count` keeps the object as index 0, and removing it keeps index 0, unless a `moved` block says otherwise.
 * Each method takes an object's address and the one that it was stored at, and gives undefined if it stays.
 */
export class ImpliedMoves {
  readonly #graph: RefGraph;
  readonly #mentioned = new AddressTree<true>();

  constructor(moves: readonly Move[], graph: RefGraph) {
    this.#graph = graph;
    for (const { from, to } of moves) for (const end of [from, to]) this.#mentioned.add(withAnyKey(end), true);
  }

  /** As in OpenTofu: Terraform would destroy a module that gains or loses a count. */
  ofModules(addr: InstanceAddr, origin: InstanceAddr): InstanceAddr | undefined {
    if (addr.module.steps.length === 0) return undefined;
    if (origin.blockId !== addr.blockId && !this.#isMentioned(segmentsOf(addr))) return undefined;
    let config: Config | undefined = this.#graph.root;
    const steps = addr.module.steps.map(({ name, key }, at) => {
      config = config?.children.get(name);
      const implied = impliedKey(key, config?.call);
      return { name, key: implied === key || this.#isMentioned(segmentsOf(addr).slice(0, at + 1)) ? key : implied };
    });
    const hasMoved = steps.some(({ key }, at) => key !== addr.module.steps[at]!.key);
    return hasMoved ? instanceAddr(moduleAddr(steps), addr.resource, addr.key) : undefined;
  }

  ofResource(addr: InstanceAddr, origin: InstanceAddr): InstanceAddr | undefined {
    if (addr.resource.mode !== 'managed' || origin.blockId !== addr.blockId) return undefined;
    const key = impliedKey(addr.key, this.#graph.resources.get(addr.blockId)?.resource);
    if (key === addr.key || this.#isMentioned(segmentsOf(addr))) return undefined;
    return instanceAddr(addr.module, addr.resource, key);
  }

  /** A block that names a resource or a call in one module instance says nothing of the others. */
  #isMentioned(address: readonly Segment[]): boolean {
    return this.#mentioned.at(withAnyKey(address)).length > 0;
  }
}

function impliedKey(key: InstanceKey, block: Repetition | undefined): InstanceKey {
  if (!block || block.forEach) return key;
  return block.count ? (key ?? 0) : key === 0 ? undefined : key;
}

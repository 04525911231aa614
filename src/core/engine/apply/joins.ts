import { entryOf } from '../../../base/index.ts';
import type { ResourceChange } from '../../../model/plan/index.ts';
import { Strength, type OrderGraph } from './order-graph.ts';

/** A late delete is that of a `create_before_destroy` object. */
export type Role = 'write' | 'early delete' | 'late delete';

interface Member {
  readonly change: ResourceChange;
  readonly vertex: number;
}

/** The operations of one role on one block, with the vertices before and after them all once those are needed. */
interface Group {
  readonly members: Member[];
  start?: number;
  end?: number;
}

interface Block {
  sample: ResourceChange;
  /** By module instance, and all together under `*`. */
  readonly groups: Partial<Record<Role, Map<string, Group>>>;
}

/** Orders an operation against all the operations of one role on another block, through one shared vertex. */
export class Joins {
  readonly #order: OrderGraph;
  readonly #blocks = new Map<string, Block>();

  constructor(order: OrderGraph, roles: ReadonlyMap<Member, Role>) {
    this.#order = order;
    for (const [operation, role] of roles) {
      const { blockId, module } = operation.change.addr;
      const block = entryOf(this.#blocks, blockId, (): Block => ({ sample: operation.change, groups: {} }));
      block.sample = operation.change;
      const byScope = (block.groups[role] ??= new Map<string, Group>());
      for (const scope of ['*', module.id])
        entryOf(byScope, scope, (): Group => ({ members: [] })).members.push(operation);
    }
  }

  hasOtherProvider(block: string, { change }: Member): boolean {
    return this.#blocks.get(block)?.sample.provider.id !== change.provider.id;
  }

  before(operation: Member, block: string, role: Role, strength: number): void {
    const join = this.#join('start', operation, block, role);
    if (join !== undefined) this.#order.wait(join, operation.vertex, strength);
  }

  after(operation: Member, block: string, role: Role, strength: number): void {
    const join = this.#join('end', operation, block, role);
    if (join !== undefined) this.#order.wait(operation.vertex, join, strength);
  }

  #join(side: 'start' | 'end', { change: { addr } }: Member, blockId: string, role: Role): number | undefined {
    const block = this.#blocks.get(blockId);
    // Different instances of one module have nothing to do with each other.
    const group = block?.groups[role]?.get(block.sample.addr.module.path === addr.module.path ? addr.module.id : '*');
    return group && (group[side] ??= this.#addJoin(side, group));
  }

  #addJoin(side: 'start' | 'end', { members }: Group): number {
    const join = this.#order.addVertex();
    for (const { vertex } of members) {
      if (side === 'start') this.#order.wait(vertex, join, Strength.hard);
      else this.#order.wait(join, vertex, Strength.hard);
    }
    return join;
  }
}

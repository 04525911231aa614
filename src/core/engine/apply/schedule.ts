// The order of an apply, as a pure function of the plan. With B depending on A, and `<` for "finishes first":
//
//   1  write A < write B       2  delete B < delete A       3  delete X < create X
//   4  delete A < write B      5  delete B < write A
//
// Rows 3 to 5 turn around when the deleted object is create_before_destroy.
import { groupBy, reachable, type Diagnostics } from '../../../base/index.ts';
import type { Plan, ResourceChange } from '../../../model/plan/index.ts';
import type { StoredObject } from '../../../model/state/index.ts';
import { dependencyIds, type RefGraph } from '../../eval/index.ts';
import type { Rails } from '../context.ts';
import { Joins, type Role } from './joins.ts';
import { OrderGraph, Strength } from './order-graph.ts';
import { orderRollouts, warnOfBrokenRollouts } from './rollout.ts';

export interface Operation {
  readonly kind: 'write' | 'read' | 'delete' | 'forget';
  readonly change: ResourceChange;
  readonly vertex: number;
}

export interface Schedule {
  readonly operations: readonly Operation[];
  /**
   * What each vertex waits for. Vertices that are no operation are joins, which keep the edges between two blocks
   * at N + M. Row 1 is not here: an operation gets it by awaiting the values that it reads.
   */
  readonly waits: readonly (readonly number[])[];
}

/** For each role of B: whether it comes before or after each role of A, and how firmly. */
const RULES: Record<Role, readonly (readonly [side: 'before' | 'after', other: Role, strength: number])[]> = {
  write: [
    ['after', 'early delete', Strength.writeAfterDelete],
    ['before', 'late delete', Strength.deleteAfterWrite],
  ],
  'early delete': [
    ['before', 'early delete', Strength.deleteOrder],
    ['before', 'late delete', Strength.deleteOrder],
    ['before', 'write', Strength.writeAfterDelete],
  ],
  'late delete': [
    ['before', 'early delete', Strength.deleteOrder],
    ['before', 'late delete', Strength.deleteOrder],
    ['after', 'write', Strength.deleteAfterWrite],
  ],
};

type StoredOf = (operation: Operation) => StoredObject | undefined;

export function schedule(
  { changes, priorState, invocations }: Pick<Plan, 'changes' | 'priorState' | 'invocations'>,
  graph: RefGraph,
  sink: Diagnostics,
  rails?: Rails,
): Schedule {
  const order = new OrderGraph();
  const operations = changes.flatMap((change) =>
    kindsOf(change).map((kind) => ({ kind, change, vertex: order.addVertex() })),
  );
  const removals = operations.filter(({ kind }) => kind === 'delete' || kind === 'forget');
  const hasRollout = rails !== undefined && orderRollouts(order, operations, rails);
  if (removals.length === 0 && !hasRollout) return { operations, waits: order.waits() };

  const storedOf: StoredOf = ({ change }) => priorState.object(change.addr.id, change.deposed);
  const late = lateDeletes(removals, storedOf);
  const roles = rolesOf(operations, late);
  const joins = new Joins(order, roles);

  orderSameInstance(order, operations, late);
  for (const [operation, role] of roles) {
    const blocks = storedOf(operation)?.dependencies ?? dependencyIds(graph, operation.change.addr.blockId);
    orderAgainstDependencies(joins, operation, role, blocks);
  }
  orderReads(joins, operations, graph);
  addDataFlow(order, operations, invocations, graph);
  reportCycle(operations, order.breakCycles(), sink);
  if (hasRollout) warnOfBrokenRollouts(order, operations, sink);
  return { operations, waits: order.waits() };
}

function kindsOf({ action }: ResourceChange): Operation['kind'][] {
  if (action === 'no-op') return [];
  if (action === 'read' || action === 'delete' || action === 'forget') return [action];
  if (action === 'create' || action === 'update') return ['write'];
  // The forgotten half of a replacement needs no step: the new object takes the old one's place.
  return action === 'create-then-forget' ? ['write'] : ['write', 'delete'];
}

/** The deletes that come after the writes. What such an object depends on must outlive it, so it is late too. */
function lateDeletes(removals: readonly Operation[], storedOf: StoredOf): Set<Operation> {
  const isLate = (operation: Operation): boolean => {
    const { action, deposed } = operation.change;
    return (
      action === 'create-then-delete' ||
      deposed !== undefined ||
      (action === 'delete' && storedOf(operation)?.createBeforeDestroy === true)
    );
  };
  const plain = groupBy(
    removals.filter(({ change }) => change.action === 'delete'),
    ({ change }) => change.addr.blockId,
  );
  const takeBlock = (block: string): Operation[] => {
    const found = plain.get(block) ?? [];
    plain.delete(block);
    return found;
  };
  return reachable(removals.filter(isLate), (operation) => storedOf(operation)?.dependencies.flatMap(takeBlock) ?? []);
}

function rolesOf(operations: readonly Operation[], late: ReadonlySet<Operation>): Map<Operation, Role> {
  const roles = new Map<Operation, Role>();
  for (const operation of operations) {
    if (operation.kind === 'write') roles.set(operation, 'write');
    if (operation.kind === 'delete') roles.set(operation, late.has(operation) ? 'late delete' : 'early delete');
  }
  return roles;
}

/** Row 3. */
function orderSameInstance(order: OrderGraph, operations: readonly Operation[], late: ReadonlySet<Operation>): void {
  const writes = new Map(
    operations.filter(({ kind }) => kind === 'write').map((write) => [write.change.addr.id, write.vertex]),
  );
  for (const operation of operations) {
    const write = operation.kind === 'delete' ? writes.get(operation.change.addr.id) : undefined;
    if (write === undefined) continue;
    if (!late.has(operation)) order.wait(write, operation.vertex, Strength.hard);
    else
      order.wait(
        operation.vertex,
        write,
        operation.change.deposed === undefined ? Strength.hard : Strength.deleteAfterWrite,
      );
  }
}

/** Rows 2, 4 and 5, with the operation as B and each of the blocks as A. */
function orderAgainstDependencies(joins: Joins, operation: Operation, role: Role, blocks: readonly string[]): void {
  const { storedDependencies } = operation.change;
  const stored = storedDependencies === blocks ? undefined : new Set(storedDependencies);
  for (const block of blocks) {
    if (block === operation.change.addr.blockId) continue;
    const isSoft = stored?.has(block) === false || joins.hasOtherProvider(block, operation);
    for (const [side, other, strength] of RULES[role]) {
      joins[side](operation, block, other, isSoft ? Strength.soft : strength);
    }
  }
}

/** A read sees its dependencies as a write would, so it takes row 4. A check's read comes after every change instead. */
function orderReads(joins: Joins, operations: readonly Operation[], graph: RefGraph): void {
  for (const read of operations) {
    const { blockId } = read.change.addr;
    if (read.kind !== 'read' || graph.resources.get(blockId)?.resource.check !== undefined) continue;
    for (const block of dependencyIds(graph, blockId)) {
      for (const [side, other] of RULES.write) joins[side](read, block, other, Strength.soft);
    }
  }
}

/** What the evaluator will wait for, so that an edge that would deadlock with it is seen as a cycle. */
function addDataFlow(
  order: OrderGraph,
  operations: readonly Operation[],
  invocations: Plan['invocations'],
  graph: RefGraph,
): void {
  const farewells = groupBy(invocations, ({ trigger }) =>
    trigger?.event.endsWith('_destroy') ? trigger.resource.id : '',
  );
  const ready = graph.nodes.map(() => order.addVertex());
  const done = graph.nodes.map((node) => (node.kind === 'resource' ? order.addVertex() : ready[node.index]!));
  for (const { index, edges } of graph.nodes) {
    for (const { to } of edges) order.flow(ready[index]!, done[to.index]!);
    if (done[index] !== ready[index]) order.flow(done[index]!, ready[index]!);
  }
  for (const { kind, change, vertex } of operations) {
    const node =
      kind === 'write' || kind === 'read'
        ? graph.resources.get(change.addr.blockId)
        : graph.providers.get(change.provider.id);
    if (!node || kind === 'forget') continue;
    order.flow(vertex, ready[node.index]!);
    if (node.kind === 'resource') order.flow(done[node.index]!, vertex);
    else
      for (const { provider } of farewells.get(change.addr.id) ?? [])
        order.flow(vertex, ready[graph.providers.get(provider.id)!.index]!);
  }
}

function reportCycle(operations: readonly Operation[], stuck: ReadonlySet<number>, sink: Diagnostics): void {
  if (stuck.size === 0) return;
  const names = new Set(operations.filter(({ vertex }) => stuck.has(vertex)).map(({ change }) => change.addr.id));
  sink.error(
    { code: 'cycle', summary: `Cycle: ${[...names].join(', ')}` },
    'No order of these changes works. Apply them in two steps, with -target or -exclude.',
  );
}

import { instanceAddr, moduleAddr } from '../../../model/addrs/index.ts';
import type { Diagnostics } from '../../../base/index.ts';
import { nodesOf, type ModuleInstance } from '../../eval/index.ts';
import type { State, StoredInstance } from '../../../model/state/index.ts';
import type { Selection } from '../selection.ts';
import type { Walk } from '../walk.ts';
import { ANY, type Segment } from './address-tree.ts';
import { AmbiguityCheck, type Move } from './statements.ts';

/** A move changes the state as a whole, so a plan cannot leave part of one out. */
export function checkMovesSelected(
  origins: ReadonlyMap<string, StoredInstance>,
  stored: State,
  selection: Selection,
  sink: Diagnostics,
): boolean {
  const left = [...origins]
    .flatMap(([id, { addr }]) => [addr, stored.get(id)!.addr])
    .filter((addr) => addr.resource.mode === 'managed' && !selection.hasInstance(addr));
  if (left.length === 0) return true;
  const flags = new Set(left.map(({ resourceId }) => `  -target='${resourceId}'`));
  const detail = `Some objects have moved from or to addresses that this plan leaves out. Plan everything, or add:\n${[...flags].join('\n')}`;
  sink.error('Moved resource instances excluded by targeting', detail);
  return false;
}

/**
 * Checks each block in each instance of its module. Only there can it clash with a block of another module.
 * And moving away from an address that is still declared would create the object anew.
 */
export async function checkDeclaredMoves(walk: Walk, moves: readonly Move[], selection: Selection): Promise<void> {
  const ambiguity = new AmbiguityCheck(walk.sink);
  for (const move of moves) {
    const { expand } = nodesOf(walk.graph, move.config);
    for (const module of !expand || selection.hasNode(expand) ? await walk.evaluator.modulesOf(move.config) : []) {
      if (module.isPlaceholder) continue;
      const { steps } = module.addr;
      const inModule = (address: readonly Segment[]): Segment[] =>
        address.map((segment, at) => (steps[at] ? { ...segment, key: steps[at].key } : segment));
      ambiguity.add({ ...move, from: inModule(move.from), to: inModule(move.to) });
      if (!(await isDeclared(walk, move, module, selection))) continue;
      const { from, to, range } = move.block;
      const detail = `This block moves ${from.id}, but the configuration still declares it. Rename that declaration to ${to.id}, or remove this block.`;
      walk.sink.error('Moved object still exists', detail, range);
    }
  }
}

async function isDeclared(
  walk: Walk,
  { from, block }: Move,
  holder: ModuleInstance,
  selection: Selection,
): Promise<boolean> {
  const { resource, key } = block.from;
  const isWhole = from.at(-1)!.key === ANY;
  const steps = [...holder.addr.steps, ...block.from.module.steps];
  const container = moduleAddr(resource || !isWhole ? steps : steps.slice(0, -1));
  const config = container.steps.reduce<ModuleInstance['config'] | undefined>(
    (parent, { name }) => parent?.children.get(name),
    walk.graph.root,
  );
  const expand = config && nodesOf(walk.graph, config).expand;
  if (!config || (expand && !selection.hasNode(expand))) return false;
  const module = await walk.evaluator.findModule(container);
  if (typeof module !== 'object') return false;
  if (!resource) return !isWhole || config.children.has(steps.at(-1)!.name);
  const node = walk.graph.resources.get(instanceAddr(container, resource, key).blockId);
  if (!node || isWhole) return node !== undefined;
  const expanded = selection.hasNode(node) ? await walk.expand(node, module) : undefined;
  return expanded !== undefined && walk.instanceOf(expanded.expansion, key) !== undefined;
}

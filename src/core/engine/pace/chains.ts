import { componentsOf, type Node, type RefGraph } from '../../eval/index.ts';
import type { Durations, TurnKind } from './pacing.ts';

/** For each block, how long it took last time, together with the longest chain of turns that has to wait for it. */
export function chainLengths(graph: RefGraph, durations: Durations, kind: TurnKind): (blockId: string) => number {
  const own = (node: Node): number => {
    if (node.kind !== 'resource') return 0;
    return durations.of(node.resource.addr.mode === 'data' && kind !== 'delete' ? 'read' : kind, node.id);
  };
  const behind = new Float64Array(graph.nodes.length);
  const neededFirst = componentsOf(graph).map(([index]) => graph.nodes[index!]!);
  // What an object needs is deleted after it, and all else comes before it.
  for (const node of kind === 'delete' ? neededFirst : neededFirst.toReversed()) {
    for (const { to } of node.edges) {
      const [earlier, later] = kind === 'delete' ? [node, to] : [to, node];
      behind[earlier.index] = Math.max(behind[earlier.index]!, behind[later.index]! + own(later));
    }
  }
  return (blockId) => {
    const node = graph.resources.get(blockId);
    return node ? behind[node.index]! + own(node) : durations.of(kind, blockId);
  };
}

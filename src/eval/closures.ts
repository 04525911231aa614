// What follows from the graph's edges taken transitively.
import { compareText, entryOf, reachable, stronglyConnected } from '../base/index.ts';
import { targetsOf, type Node, type RefGraph, type ResourceNode } from './graph.ts';

/** The given nodes and all that they need. */
export function upstreamOf(nodes: Iterable<Node>): Set<Node> {
  return reachable(nodes, targetsOf);
}

/** The given nodes and all that needs them. */
export function downstreamOf(graph: RefGraph, nodes: Iterable<Node>): Set<Node> {
  const users = new Map<Node, Node[]>();
  for (const node of graph.nodes) for (const { to } of node.edges) entryOf(users, to, () => []).push(node);
  return reachable(nodes, (node) => users.get(node) ?? []);
}

/** `create_before_destroy` spreads to everything that its resource needs, even over an explicit false. */
export function createBeforeDestroyNodes(graph: RefGraph, isInRun: (node: Node) => boolean): Set<Node> {
  return upstreamOf([...graph.resources.values()].filter((node) => node.resource.createBeforeDestroy && isInRun(node)));
}

type Dependencies = (node: Node) => readonly ResourceNode[];

const NONE: readonly ResourceNode[] = [];
const dependenciesIn = new WeakMap<RefGraph, Dependencies>();

/** For each node, the resources that it needs at any distance, sorted by address. Equal lists are often shared. */
export function resourceDependencies(graph: RefGraph): Dependencies {
  return entryOf(dependenciesIn, graph, () => findDependencies(graph));
}

const idsOf = new WeakMap<readonly ResourceNode[], readonly string[]>();

/** The addresses of the resources behind a block, sorted. None for a block that is not in the configuration. */
export function dependencyIds(graph: RefGraph, blockId: string): readonly string[] {
  const node = graph.resources.get(blockId);
  const behind = node ? resourceDependencies(graph)(node) : NONE;
  return entryOf(idsOf, behind, () => behind.map(({ id }) => id));
}

function findDependencies(graph: RefGraph): Dependencies {
  const { nodes } = graph;
  const rank = new Int32Array(nodes.length);
  const sorted = [...graph.resources.values()].sort((a, b) => compareText(a.id, b.id));
  for (const [position, node] of sorted.entries()) rank[node.index] = position;
  const behind: (readonly ResourceNode[])[] = Array.from(nodes, () => NONE);

  for (const [index] of stronglyConnected(nodes.length, (from) => nodes[from]!.edges.map(({ to }) => to.index))) {
    const parts = new Set<readonly ResourceNode[]>();
    for (const { to } of nodes[index!]!.edges) {
      if (behind[to.index] !== NONE) parts.add(behind[to.index]!);
      if (to.kind === 'resource' && to.resource.addr.mode !== 'action') parts.add([to]);
    }
    const [first = NONE] = parts;
    behind[index!] =
      parts.size <= 1 ? first : [...new Set([...parts].flat())].sort((a, b) => rank[a.index]! - rank[b.index]!);
  }
  return (node) => behind[node.index] ?? NONE;
}

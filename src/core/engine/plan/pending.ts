// Whether a data source has to wait for a change before it is read.
import { entryOf } from '../../../base/index.ts';
import { nodesOf, upstreamOf, type Node, type ResourceNode } from '../../eval/index.ts';
import type { Site } from '../site.ts';
import type { Draft } from './draft.ts';

export async function hasPendingDependency(draft: Draft, { node, addr }: Site): Promise<boolean> {
  const { named, withAllBehind } = awaitedNodes(draft, node);
  for (const dependency of new Set([...named, ...withAllBehind.flatMap(draft.inputs.dependenciesOf)])) {
    if (dependency.resource.addr.mode !== 'managed') continue;
    const modules = await pendingModules(draft, dependency);
    // Another instance of its own module is no concern of it.
    if (dependency.config === node.config ? modules.has(addr.module.id) : modules.size > 0) return true;
  }
  if (draft.options.mode !== 'normal' || withAllBehind.length === 0 || draft.undeclaredBlocks.size === 0) return false;
  return entryOf(draft.pendingRemovals, node, () => hasPendingRemoval(draft, node, withAllBehind));
}

/** Whether neither a node nor anything that it needs waits for a managed object's plan, or for a removal. */
export function isIndependent(draft: Draft, node: Node): boolean {
  const upstream = [...upstreamOf([node])];
  const hasWholeModule = upstream.some(isWholeModule);
  const awaitsRemovals = (one: ResourceNode): boolean =>
    hasWholeModule && awaitedNodes(draft, one).withAllBehind.length > 0;
  return upstream.every(
    (one) => one.kind !== 'resource' || (one.resource.addr.mode === 'data' && !awaitsRemovals(one)),
  );
}

/**
 * It waits for the resources that it names, for all behind a module that it depends on, and for all behind the
 * `depends_on` of a module that it is in or reads whole. A value that arrives through a local does not delay it, unless
 * it has conditions.
 */
function awaitedNodes({ walk }: Draft, node: ResourceNode): { named: ResourceNode[]; withAllBehind: Node[] } {
  const { preconditions, postconditions } = node.resource;
  const named: ResourceNode[] = [];
  const withAllBehind: Node[] = preconditions.length + postconditions.length > 0 ? [node] : [];
  const calls: Node[] = [];
  for (let call = nodesOf(walk.graph, node.config).expand; call; call = nodesOf(walk.graph, call.config).expand)
    calls.push(call);
  for (const { to, role } of node.edges) {
    if (to.kind === 'resource') named.push(to);
    else if (role) withAllBehind.push(to);
    else if (isWholeModule(to) && walk.context.peer !== 'opentofu') calls.push(nodesOf(walk.graph, to.child).expand!);
  }
  for (const { to } of calls.flatMap(({ edges }) => edges.filter(({ role }) => role))) {
    if (to.kind === 'resource') named.push(to);
    withAllBehind.push(to);
  }
  return { named, withAllBehind };
}

function isWholeModule(node: Node): node is Node & { kind: 'view' } {
  return node.kind === 'view' && node.output === undefined;
}

function pendingModules(draft: Draft, node: ResourceNode): Promise<ReadonlySet<string>> {
  return entryOf(draft.pendingModules, node, async () => {
    await Promise.all([draft.walk.evaluator.run([node]), ...(draft.orphanSearches.get(node.id) ?? [])]);
    if (draft.options.mode !== 'normal') return draft.modulesLackingObjects.get(node) ?? new Set<string>();
    return modulesWithChanges(draft, node.id);
  });
}

/** Deleting a deposed object changes nothing that the configuration can read. */
function modulesWithChanges(draft: Draft, blockId: string): Set<string> {
  const pending = draft.changesOfBlock(blockId).filter(({ action, deposed }) => action !== 'no-op' && !deposed);
  return new Set(pending.map(({ addr }) => addr.module.id));
}

/** A block that was deleted from a module has no node, but whoever waits for the whole module waits for its objects to go. */
async function hasPendingRemoval(draft: Draft, reader: ResourceNode, awaited: readonly Node[]): Promise<boolean> {
  const prefixes = [...upstreamOf(awaited)].filter(isWholeModule).map(({ child }) => `${child.path}.`);
  for (const [blockId, { provider }] of draft.undeclaredBlocks) {
    if (!prefixes.some((prefix) => blockId.startsWith(prefix))) continue;
    const providerNode = draft.walk.graph.providers.get(provider.id);
    const needs = providerNode ? draft.inputs.dependenciesOf(providerNode) : [];
    if (needs.includes(reader)) continue;
    // Its provider may be waiting for a data source that waits here too.
    if (needs.some(({ resource }) => resource.addr.mode === 'data')) return true;
    await Promise.all(draft.orphanSearches.get(blockId) ?? []);
    if (modulesWithChanges(draft, blockId).size > 0) return true;
  }
  return false;
}

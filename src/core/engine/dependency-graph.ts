// The reference graph as `graph` shows it.
import { compareText, Diagnostics, entryOf, groupBy } from '../../base/index.ts';
import { linkGraph, reportCycles, resourceDependencies, type Node, type RefGraph } from '../eval/index.ts';
import { withoutSecretKeys } from '../../model/addrs/index.ts';
import type { ResourceChange } from '../../model/plan/index.ts';
import type { State } from '../../model/state/index.ts';
import type { EngineContext } from './context.ts';
import { reduceEdges, type Arrow } from './reduce-edges.ts';

export interface Vertex {
  /** Unique, and spelt as Terraform's DOT spells it. */
  readonly name: string;
  readonly label: string;
  readonly kind: 'resource' | 'provider' | 'variable' | 'other';
  /** The path of its module. */
  readonly module: string;
}

export interface DependencyGraph {
  readonly isResourcesOnly: boolean;
  /** Sorted by name. Arrows point from a vertex to what it waits for. */
  readonly vertices: readonly Vertex[];
  readonly arrows: readonly Arrow[];
}

export interface GraphOptions {
  readonly detail: 'resources' | 'everything' | 'destroy';
  readonly state: State | undefined;
  readonly changes: readonly ResourceChange[] | undefined;
  readonly secretKeys: readonly string[] | undefined;
  readonly allowCycles: boolean;
}

/** Vertices and arrows by name, in any order and with repeats. */
class Sketch {
  readonly vertices = new Map<string, Vertex>();
  readonly needs = new Map<string, Set<string>>();

  add(vertex: Vertex, needs: Iterable<string> = []): void {
    this.vertices.set(vertex.name, vertex);
    const own = entryOf(this.needs, vertex.name, () => new Set<string>());
    for (const name of needs) if (name !== vertex.name) own.add(name);
  }
}

/** Undefined if the configuration is invalid. */
export function dependencyGraph(
  { config, schemas, sink }: EngineContext,
  options: GraphOptions,
): DependencyGraph | undefined {
  const graph = linkGraph(config, schemas, [], sink);
  const hasCycles = reportCycles(graph, options.allowCycles ? new Diagnostics() : sink);
  if (sink.hasErrors) return undefined;
  const sketch = new Sketch();
  // A cycle may pass through locals and variables alone.
  const isResourcesOnly = options.detail === 'resources' && !hasCycles;
  if (isResourcesOnly) sketchResources(sketch, graph);
  else if (options.detail === 'destroy') sketchDestroy(sketch, options.state!);
  else sketchEverything(sketch, graph, options.changes ?? []);
  if (!isResourcesOnly)
    sketch.add({ name: 'root', label: 'root', kind: 'other', module: '' }, [...sketch.vertices.keys()]);

  const vertices = [...sketch.vertices.values()].sort((a, b) => compareText(a.name, b.name));
  const positions = new Map(vertices.map(({ name }, index) => [name, index]));
  const successors = vertices.map(({ name }) =>
    [...sketch.needs.get(name)!].flatMap((need) => positions.get(need) ?? []),
  );
  const shown = vertices.map((vertex, index) => {
    const name = withoutSecretKeys(vertex.name, options.secretKeys);
    const label = withoutSecretKeys(vertex.label, options.secretKeys);
    return name === vertex.name ? vertex : { ...vertex, name: `${name} ${index}`, label };
  });
  return { isResourcesOnly, vertices: shown, arrows: reduceEdges(successors) };
}

function sketchResources(sketch: Sketch, graph: RefGraph): void {
  const needsOf = resourceDependencies(graph);
  for (const node of graph.resources.values()) {
    const { id, resource, config } = node;
    if (resource.addr.mode === 'action') continue;
    sketch.add(
      { name: id, label: resource.addr.id, kind: 'resource', module: config.path },
      needsOf(node).map((need) => need.id),
    );
  }
}

function sketchEverything(sketch: Sketch, graph: RefGraph, changes: readonly ResourceChange[]): void {
  const changed = groupBy(
    changes.filter(({ action }) => action !== 'no-op'),
    ({ addr }) => addr.blockId,
  );
  const namesOf = (node: Node): string[] => {
    if (isSeenThrough(node)) return node.edges.flatMap(({ to }) => namesOf(to));
    const instances = node.kind === 'resource' ? changed.get(node.id) : undefined;
    return instances?.map(changeName) ?? [vertexOf(node).name];
  };
  for (const node of graph.nodes) {
    if (node.kind === 'probe' || isSeenThrough(node)) continue;
    sketch.add(
      vertexOf(node),
      node.edges.flatMap(({ to }) => namesOf(to)),
    );
    if (node.kind === 'resource') addProviderUse(sketch, node.provider.addr.id, namesOf(node));
  }
  for (const change of [...changed.values()].flat()) {
    const { blockId, module } = change.addr;
    sketch.add({ name: changeName(change), label: change.addr.id, kind: 'resource', module: module.path }, [
      `${blockId} (expand)`,
    ]);
  }
}

function isSeenThrough(node: Node): boolean {
  return node.kind === 'imports' || (node.kind === 'view' && node.output !== undefined);
}

function changeName({ addr, action, deposed }: ResourceChange): string {
  return deposed ? `${addr.id} (destroy deposed ${deposed})` : action === 'delete' ? `${addr.id} (destroy)` : addr.id;
}

function vertexOf(node: Node): Vertex {
  const { id, config } = node;
  const vertex = (name: string, kind: Vertex['kind'], label = id): Vertex => ({
    name,
    label,
    kind,
    module: config.path,
  });
  if (node.kind === 'provider') return vertex(id, 'provider');
  if (node.kind === 'variable' && !config.parent) return vertex(id, 'variable');
  const aside = (name: string): Vertex => vertex(name, 'other', name);
  if (node.kind === 'view') return aside(`${node.child.path} (close)`);
  if (node.kind === 'validation' || node.kind === 'trigger') return aside(`${id} (${node.kind})`);
  return vertex(`${id} (expand)`, node.kind === 'resource' ? 'resource' : 'other');
}

/** A delete waits for the deletes of all that depended on its object. */
function sketchDestroy(sketch: Sketch, state: State): void {
  const managed = state.sorted().filter(({ addr }) => addr.resource.mode === 'managed');
  const users = new Map<string, string[]>();
  for (const { addr, current } of managed) {
    for (const need of current?.dependencies ?? []) entryOf(users, need, () => []).push(`${addr.blockId} (destroy)`);
  }
  for (const { addr, provider } of managed) {
    const name = `${addr.blockId} (destroy)`;
    sketch.add({ name, label: addr.blockId, kind: 'resource', module: addr.module.path }, [
      provider.id,
      ...(users.get(addr.blockId) ?? []),
    ]);
    sketch.add({ name: provider.id, label: provider.id, kind: 'provider', module: provider.module });
    addProviderUse(sketch, provider.id, [name]);
  }
}

function addProviderUse(sketch: Sketch, provider: string, users: readonly string[]): void {
  const name = `${provider} (close)`;
  sketch.add({ name, label: name, kind: 'other', module: '' }, users);
}

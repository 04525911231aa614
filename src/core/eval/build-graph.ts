import { shortSource, within, type ProviderConfigAddr } from '../../model/addrs/index.ts';
import { didYouMean, type Diagnostics } from '../../base/index.ts';
import type { Config, ResolvedProvider, Resource } from '../../model/config/index.ts';
import type { ResourceSchema } from '../../model/schema/index.ts';
import { reportCycles } from './cycles.ts';
import { addNode, nodesOf, type ModuleNodes, type Node, type RefGraph, type Schemas } from './graph.ts';
import { linkNode, linkRemoved, linkUnloadedCalls, providerNode } from './link.ts';

/**
 * Checks every reference on the way. Undefined if there is a cycle: nothing may be evaluated then.
 * `storedProviders` are those that the state names, which deletes may need although no block uses them.
 */
export function buildGraph(
  root: Config,
  schemas: Schemas,
  storedProviders: Iterable<ProviderConfigAddr>,
  sink: Diagnostics,
): RefGraph | undefined {
  const graph = linkGraph(root, schemas, storedProviders, sink);
  return reportCycles(graph, sink) ? undefined : graph;
}

/** Like `buildGraph`, but the result may have cycles, so it is only for looking at. */
export function linkGraph(
  root: Config,
  schemas: Schemas,
  storedProviders: Iterable<ProviderConfigAddr>,
  sink: Diagnostics,
): RefGraph {
  const graph: RefGraph = { root, schemas, nodes: [], modules: new Map(), resources: new Map(), providers: new Map() };
  declareModule(graph, root, undefined, sink);
  for (const addr of storedProviders) {
    const provider = findProvider(graph, addr);
    if (provider) providerNode(graph, provider);
  }
  // Linking adds nodes for providers and views, which this loop then reaches.
  for (const node of graph.nodes) linkNode(graph, node, sink);
  for (const [config, { views }] of graph.modules) {
    linkRemoved(graph, config, sink);
    linkUnloadedCalls(graph, config, sink);
    const whole = views.get('');
    if (whole) for (const to of everythingInside(graph, config)) whole.edges.push({ to });
  }
  return graph;
}

function declareModule(graph: RefGraph, config: Config, expand: ModuleNodes['expand'], sink: Diagnostics): void {
  const nodes: ModuleNodes = {
    expand,
    variables: new Map(),
    locals: new Map(),
    outputs: new Map(),
    resources: new Map(),
    views: new Map(),
    all: [],
    bindings: new Map(),
    contentFaults: new Map(),
  };
  graph.modules.set(config, nodes);
  const { module, path } = config;

  for (const [name, variable] of module.variables) {
    const id = within(path, `var.${name}`);
    const unchecked = addNode(graph, config, id, variable.range, { kind: 'variable', variable });
    const hasRules = variable.validations.length > 0;
    const detail = { kind: 'validation', variable, unchecked } as const;
    nodes.variables.set(name, hasRules ? addNode(graph, config, id, variable.range, detail) : unchecked);
  }
  for (const [name, local] of module.locals) {
    nodes.locals.set(
      name,
      addNode(graph, config, within(path, `local.${name}`), local.range, { kind: 'local', local }),
    );
  }
  for (const [name, output] of module.outputs) {
    const id = within(path, `output.${name}`);
    nodes.outputs.set(name, addNode(graph, config, id, output.range, { kind: 'output', output }));
  }
  for (const resource of module.resources.values()) declareResource(graph, config, resource, sink);
  for (const [name, check] of module.checks) {
    addNode(graph, config, within(path, `check.${name}`), check.range, { kind: 'check', check });
  }
  for (const block of module.imports) {
    addNode(graph, config, within(path, `import.${block.to.resource.id}`), block.range, { kind: 'import', block });
  }
  for (const child of config.children.values()) {
    const call = child.call!;
    declareModule(graph, child, addNode(graph, config, child.path, call.range, { kind: 'expand', call, child }), sink);
  }
}

function declareResource(graph: RefGraph, config: Config, resource: Resource, sink: Diagnostics): void {
  const id = within(config.path, resource.addr.id);
  const provider = config.resolveProvider(resource.provider);
  const schema = schemaOf(graph.schemas, provider, resource, sink);
  const node = addNode(graph, config, id, resource.range, { kind: 'resource', resource, provider, schema });
  node.broken = schema === undefined;
  nodesOf(graph, config).resources.set(resource.addr.id, node);
  graph.resources.set(id, node);
  if (resource.actionTriggers.length > 0)
    addNode(graph, config, id, resource.range, { kind: 'trigger', owner: node, resource });
}

const MODES = {
  managed: { noun: 'resource type', summary: 'Invalid resource type', block: 'resource' },
  data: { noun: 'data source', summary: 'Invalid data source', block: 'data' },
  ephemeral: { noun: 'ephemeral resource', summary: 'Invalid ephemeral resource', block: 'ephemeral' },
  action: { noun: 'action', summary: 'Invalid action type', block: 'action' },
  list: { noun: 'list resource', summary: 'Invalid list resource', block: 'list' },
} as const;

function schemaOf(
  schemas: Schemas,
  { addr }: ResolvedProvider,
  resource: Resource,
  sink: Diagnostics,
): ResourceSchema | undefined {
  const { mode, type } = resource.addr;
  const provider = schemas.get(addr.source);
  const schema = provider?.resource(mode, type);
  if (schema) return schema;
  const otherMode = (['managed', 'data', 'ephemeral'] as const).find((other) => provider?.resource(other, type));
  const hint = otherMode
    ? ` It is a ${MODES[otherMode].noun}: declare it in a "${MODES[otherMode].block}" block.`
    : didYouMean(type, provider?.typeNames(mode) ?? []);
  const detail = `The provider ${shortSource(addr.source)} has no ${MODES[mode].noun} "${type}".${hint}`;
  sink.error(MODES[mode].summary, detail, resource.typeRange);
  return undefined;
}

/** The configuration that a stored address names, if it is still there. */
function findProvider(graph: RefGraph, addr: ProviderConfigAddr): ResolvedProvider | undefined {
  const owner = [...graph.modules.keys()].find((config) => config.path === addr.module);
  if (!owner || !graph.schemas.has(addr.source)) return undefined;
  const block = [...owner.module.providers.values()].find(
    ({ name, alias }) => alias === addr.alias && owner.providerSource(name) === addr.source,
  );
  const isImplied = owner === graph.root && addr.alias === undefined;
  return block || isImplied ? { addr, owner, block, key: undefined } : undefined;
}

function everythingInside(graph: RefGraph, config: Config): ModuleNodes['all'] {
  // Checks run last, and providers only when something uses them.
  const isAside = (node: Node): boolean =>
    node.kind === 'provider' ||
    node.kind === 'check' ||
    (node.kind === 'resource' && node.resource.check !== undefined);
  return nodesOf(graph, config).all.filter((node) => !isAside(node));
}

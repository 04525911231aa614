// Finds each node's edges: which of its expressions are read, and with which names in reach.
import { within } from '../../model/addrs/index.ts';
import { Diagnostics, entryOf } from '../../base/index.ts';
import type {
  ActionTrigger,
  Condition,
  Config,
  Repetition,
  ResolvedProvider,
  Resource,
} from '../../model/config/index.ts';
import { literalExpression, type Body, type Expression, type Traversal } from '../../language/hcl/index.ts';
import { Value } from '../../language/values/index.ts';
import { Binder, viewNode, type Reach } from './bind.ts';
import {
  addNode,
  nodesOf,
  type Node,
  type NodeOf,
  type ProviderNode,
  type RefGraph,
  type ResourceNode,
} from './graph.ts';

export function linkNode(graph: RefGraph, node: Node, sink: Diagnostics): void {
  const errors = sink.errorCount;
  const binder = new Binder(graph, node, sink);
  const here: Reach = { config: node.config };
  switch (node.kind) {
    case 'variable': {
      const { call, parent } = node.config;
      const input = call?.inputs.get(node.variable.name);
      if (input) binder.expressions([input.expression], { config: parent!, repetition: call });
      break;
    }
    case 'validation':
      node.edges.push({ to: node.unchecked });
      binder.expressions(conditionExpressions(node.variable.validations), here);
      break;
    case 'local':
      binder.expressions([node.local.expression], here);
      break;
    case 'output':
      binder.expressions([node.output.value, ...conditionExpressions(node.output.preconditions)], here);
      binder.dependsOn(node.output.dependsOn, here);
      break;
    case 'resource':
      linkResource(graph, node, binder);
      break;
    case 'trigger':
      node.edges.push({ to: node.owner });
      linkTriggers(node.resource, 'after', node.config, binder);
      break;
    case 'provider':
      linkProvider(graph, node, binder);
      break;
    case 'check':
      binder.expressions(conditionExpressions(node.check.asserts), here);
      if (node.check.data) node.edges.push({ to: nodesOf(graph, node.config).resources.get(node.check.data.addr.id)! });
      break;
    case 'import':
      linkImport(graph, node, binder);
      break;
    case 'expand':
      linkRepetition(node.call, node.call.dependsOn, node.config, binder);
      for (const { inParent } of node.call.providers)
        binder.expressions([inParent.key], { ...here, repetition: node.call });
      // Waiting for a module means waiting for the modules inside it too.
      viewNode(graph, node.child, undefined);
      break;
    case 'imports':
    case 'view':
    case 'probe':
      break;
  }
  if (sink.errorCount > errors) node.broken = true;
}

export function providerNode(graph: RefGraph, provider: ResolvedProvider): ProviderNode {
  const { addr, owner, block } = provider;

  return entryOf(graph.providers, addr.id, () =>
    addNode(graph, owner, addr.id, block?.range, { kind: 'provider', provider }),
  );
}

/** The provisioners of a `removed` block read only `self` and their key, so they need no node of their own. */
export function linkRemoved(graph: RefGraph, config: Config, sink: Diagnostics): void {
  for (const block of config.module.removed.filter(({ provisioners }) => provisioners.length > 0)) {
    const key = literalExpression(Value.NULL, block.range);
    const reach: Reach = { config, self: true, repetition: { count: key, forEach: key, enabled: undefined } };
    linkProvisioners(
      block,
      reach,
      new Binder(graph, addNode(graph, config, 'removed', block.range, { kind: 'probe' }), sink),
    );
  }
}

/** Checks the references in the calls whose modules could not be loaded. Only an editor goes on with those. */
export function linkUnloadedCalls(graph: RefGraph, config: Config, sink: Diagnostics): void {
  for (const call of config.module.moduleCalls.values()) {
    if (config.children.has(call.name)) continue;
    const binder = new Binder(graph, addNode(graph, config, call.name, call.range, { kind: 'probe' }), sink);
    const inputs = Array.from(call.inputs.values(), ({ expression }) => expression);
    linkRepetition(call, call.dependsOn, config, binder);
    binder.expressions(inputs, { config, repetition: call });
  }
}

function linkProvisioners(owner: Pick<Resource, 'connection' | 'provisioners'>, reach: Reach, binder: Binder): void {
  const blocks = [owner.connection, ...owner.provisioners.flatMap((step) => [step, step.connection])];
  for (const block of blocks) if (block) binder.expressions(attributeExpressions(block.body), reach);
}

function linkResource(graph: RefGraph, node: ResourceNode, binder: Binder): void {
  const { resource, config, schema } = node;
  const inside: Reach = { config, repetition: resource };
  const afterwards: Reach = { ...inside, self: schema?.block ?? true };
  node.edges.push({ to: providerNode(graph, node.provider) });
  linkRepetition(resource, resource.dependsOn, config, binder);
  if (schema) binder.body(resource.body, schema.block, { ...inside, hasCaller: resource.addr.mode === 'action' });
  binder.expressions([resource.provider.key, resource.includeResource, resource.limit], inside);
  binder.expressions(conditionExpressions(resource.preconditions), inside);
  binder.expressions([resource.preventDestroy], { config });
  binder.expressions(resource.replaceTriggeredBy, { ...inside, wholeBlocks: true });
  binder.expressions(conditionExpressions(resource.postconditions), afterwards);
  // A connection that outlived its provisioners still orders the resource, but is never read.
  linkProvisioners(resource, afterwards, resource.provisioners.length > 0 ? binder : binder.aside());
  linkTriggers(resource, 'before', config, binder);
}

function linkTriggers(resource: Resource, moment: 'before' | 'after', config: Config, binder: Binder): void {
  const applies = (trigger: ActionTrigger): boolean => trigger.events.some((event) => event.startsWith(moment));
  for (const { actions, condition } of resource.actionTriggers.filter(applies)) {
    binder.expressions(actions, { config, repetition: resource, wholeBlocks: true });
    binder.expressions([condition], { config, repetition: resource });
  }
}

function linkProvider(graph: RefGraph, node: ProviderNode, binder: Binder): void {
  const { block, addr } = node.provider;
  const schema = graph.schemas.get(addr.source);
  if (!block || !schema) return;
  const repetition = { count: undefined, forEach: block.forEach, enabled: undefined };
  linkRepetition(repetition, [], node.config, binder);
  binder.body(block.body, schema.provider, { config: node.config, repetition });
}

function linkImport(graph: RefGraph, node: NodeOf<'import'>, binder: Binder): void {
  const { block, config } = node;
  const { to, forEach } = block;
  const repetition = { count: undefined, forEach, enabled: undefined };
  binder.expressions([forEach], { config });
  binder.expressions([block.id, block.identity, to.key, ...to.modules.map(({ key }) => key)], { config, repetition });

  const path = to.modules.reduce((parent, { name }) => within(parent, `module.${name}`), config.path);
  const target = graph.resources.get(within(path, to.resource.id));
  const selfReference = node.edges.find((edge) => edge.to === target);
  if (selfReference) {
    const detail = `An import cannot read ${target!.id}, the resource that it imports into.`;
    binder.sink.error('Invalid import id argument', detail, selfReference.traversal?.range);
  } else if (target) {
    importsInto(graph, target, node).edges.push({ to: node });
  } else if (to.modules.length === 0) {
    // Configuration may be generated for it, which takes the provider.
    const implied = { name: to.resource.type.split('_')[0]!, alias: undefined, key: undefined, range: undefined };
    const provider = config.resolveProvider(block.provider ?? implied);
    if (graph.schemas.has(provider.addr.source)) node.edges.push({ to: providerNode(graph, provider) });
  }
}

function importsInto(graph: RefGraph, target: Node, { config, id, range }: NodeOf<'import'>): Node {
  const known = target.edges.find(({ to }) => to.kind === 'imports' && to.config === config);
  if (known) return known.to;
  const imports = addNode(graph, config, id, range, { kind: 'imports' });
  target.edges.push({ to: imports });
  return imports;
}

function linkRepetition(block: Repetition, dependsOn: readonly Traversal[], config: Config, binder: Binder): void {
  binder.expressions([block.count, block.forEach, block.enabled], { config });
  binder.dependsOn(dependsOn, { config });
}

function conditionExpressions(conditions: readonly Condition[]): Expression[] {
  return conditions.flatMap(({ condition, errorMessage }) => [condition, errorMessage]);
}

/** Mistakes in the body are left for whoever decodes it. */
function attributeExpressions(body: Body): Expression[] {
  return [...body.justAttributes(new Diagnostics()).values()].map(({ expression }) => expression);
}

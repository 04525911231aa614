import { instanceAddr } from '../../model/addrs/index.ts';
import type { Diagnostics } from '../../base/index.ts';
import { checkProviderReferences, type Config, type Import, type Resource } from '../../model/config/index.ts';
import {
  buildGraph,
  expand,
  FAILED,
  inputValues,
  placeholderInstance,
  Recall,
  sameInputs,
  type ModuleInstance,
  type Outcome,
  type Place,
  type ProviderNode,
  type RefGraph,
  type ResourceNode,
} from '../eval/index.ts';
import { evaluate, type Expression } from '../../language/hcl/index.ts';
import type { Provider, ProviderResponse } from '../../model/provider/index.ts';
import { attributeAtPath, checkTraversal, layoutOf } from '../../model/schema/index.ts';
import { BOOL, formatPath, NUMBER, STRING, tryConvert, Value, type Type } from '../../language/values/index.ts';
import { asReferenced, unknownObject } from './block-value.ts';
import { aboutProvider, markedConfig } from './configured-providers.ts';
import type { EngineContext } from './context.ts';
import { markSecrets } from './objects.ts';
import { validateProvisioners } from './provision.ts';
import { accept, reportFailure } from './report.ts';
import { checkPostconditions, checkPreconditions, evaluateConfig } from './resource-config.ts';
import { about } from './site.ts';
import { Walk } from './walk.ts';

/** Checks each block once, with every input variable and every provider's answer unknown. */
export async function validate(context: EngineContext): Promise<void> {
  const graph = buildGraph(context.config, context.schemas, [], context.sink);
  if (!graph) return;
  checkProviderReferences(context.config, context.sink, true);
  checkImportTargets(graph, context.sink);
  await validateGraph(context, graph, new Recall());
}

/** Only in the root module may a plan be asked to write the missing block. */
function checkImportTargets({ root, resources }: RefGraph, sink: Diagnostics): void {
  for (const { to } of root.module.imports) {
    const id = [...to.modules.map(({ name }) => `module.${name}`), to.resource.id].join('.');
    const detail = `There is no resource block for ${id}. Write it, or remove the import.`;
    if (to.modules.length > 0 && !resources.has(id) && !isUnloaded(root, to.modules))
      sink.error('Configuration for import target does not exist', detail, to.range);
  }
}

function isUnloaded({ module, children }: Config, [call, ...deeper]: Import['to']['modules']): boolean {
  const child = call && children.get(call.name);
  return child ? isUnloaded(child, deeper) : call !== undefined && module.moduleCalls.has(call.name);
}

export async function validateGraph(context: EngineContext, graph: RefGraph, recall: Recall): Promise<void> {
  const precedents: Precedents = new Map();
  const walk: Walk = new Walk(context, graph, {
    variables: 'unknown',
    unknownExpansion: 'always',
    conditions: { resource: 'dry', output: 'error' },
    assertions: 'dry',
    planTimestamp: undefined,
    recall,
    resource: (node, module) => validateResource(walk, node, module, precedents),
    visit(node, module) {
      if (node.kind === 'import') return validateImport(walk, node.block, module);
      return node.kind === 'provider' ? validateProvider(walk, node, module) : Promise.resolve(true);
    },
  });
  await walk.run(() => walk.evaluateAll(() => true));
}

async function validateProvider(walk: Walk, node: ProviderNode, module: ModuleInstance): Promise<boolean> {
  const { block, addr } = node.provider;
  const schema = walk.graph.schemas.get(addr.source)?.provider;
  if (!block || !schema) return true;
  // An empty block may be filled in from the environment.
  const { attributes, blocks, diagnostics } = layoutOf(block.body, schema);
  if (attributes.size + blocks.size === 0 && diagnostics.every(({ code }) => code === 'missing-required-argument'))
    return true;

  const repetition = { count: undefined, forEach: block.forEach, enabled: undefined };
  const expansion = await walk.evaluator.within({ module }, (scope, sink) => expand(repetition, true, scope, sink));
  const place = expansion && { module, instance: placeholderInstance(expansion.kind) };
  const config =
    place && (await walk.evaluator.within(place, (scope, sink) => markedConfig(node, schema, scope, sink)));
  const provider = config && (await startAny(walk, addr.source));
  if (!provider) return false;
  const verdict = await walk.context.providers.validateConfig(addr.source, config.unmarkedDeep());
  return accept(verdict, { ...aboutProvider(node, schema), given: () => [markSecrets(config, schema)] }, walk.sink);
}

/** An id that is unknown here may be known by the plan. */
async function validateImport({ evaluator }: Walk, { id, forEach }: Import, module: ModuleInstance): Promise<boolean> {
  if (!id || forEach) return true;
  const isValid = await evaluator.within({ module }, (scope, sink) => {
    const value = evaluate(id, scope, sink);
    if (value.isNull) sink.error('Invalid import id argument', 'The id must be a string, and not null.', id.range);
    else if (!tryConvert(value, STRING)) sink.error('Incorrect value type', 'The id must be a string.', id.range);
    return true;
  });
  return isValid === true;
}

/** The first check of each block, which the other calls of its module may go by. */
type Precedents = Map<Resource, { node: ResourceNode; inputs: readonly Value[]; isSpotless: Promise<boolean> }>;

async function validateResource(
  walk: Walk,
  node: ResourceNode,
  module: ModuleInstance,
  precedents: Precedents,
): Promise<Outcome> {
  const expanded = await walk.expand(node, module);
  if (!expanded) return FAILED;
  const { kind } = expanded.expansion;
  const place = { module, instance: placeholderInstance(kind) };
  if (!walk.context.isPassedOver?.(node.config) && !(await validateOnce(walk, node, place, precedents))) return FAILED;
  const isOne = kind === 'single' && node.resource.addr.mode !== 'list';
  return { status: 'ok', value: isOne ? asReferenced(node, unknownObject(node)) : Value.DYNAMIC };
}

/** Variables are unknown here, so most blocks look the same in every call of their module. What is reported is reported for each. */
async function validateOnce(walk: Walk, node: ResourceNode, place: Place, precedents: Precedents): Promise<boolean> {
  const inputs = inputValues(node, place.module);
  const first = precedents.get(node.resource);
  const isAlike =
    first && first.node.provider.addr.source === node.provider.addr.source && sameInputs(first.inputs, inputs);
  if (isAlike && (await first.isSpotless)) return true;
  const reported = walk.sink.list.length;
  const verdict = validateInstance(walk, node, place);
  const isSpotless = (isValid: boolean): boolean => isValid && walk.sink.list.length === reported;
  if (!first) precedents.set(node.resource, { node, inputs, isSpotless: verdict.then(isSpotless, () => false) });
  return verdict;
}

async function validateInstance(walk: Walk, node: ResourceNode, place: Place): Promise<boolean> {
  const { resource, schema } = node;
  const { sink, evaluator, context } = walk;
  const addr = instanceAddr(place.module.addr, resource.addr, undefined);
  const self = unknownObject(node);
  walk.providers.meta(node.config, node.provider.addr.source);
  const config = await evaluateConfig(walk, node, place);
  const lifecycle = await evaluator.within({ ...place, self }, (scope, found) => {
    checkIgnoredPaths(node, found);
    validateProvisioners(resource, context.provisioners, scope, found);
    return true;
  });
  const conditions = [
    await checkPreconditions(walk, { node, place, addr }),
    await checkPostconditions(walk, { node, place, addr }, self),
  ];
  const provider = config && (await startAny(walk, node.provider.addr.source));
  const response = provider && (await walk.turns.run(() => askProvider(walk, provider, node, place, config)));
  const isAccepted = response !== undefined && accept(response, about({ addr, node, schema: schema! }, config!), sink);
  return isAccepted && lifecycle === true && !conditions.includes(false);
}

async function askProvider(
  walk: Walk,
  provider: Provider,
  { resource }: ResourceNode,
  place: Place,
  config: Value,
): Promise<ProviderResponse> {
  const request = { type: resource.addr.type, config };
  const setting = async (expression: Expression | undefined, type: Type): Promise<Value> =>
    (expression && (await walk.evaluator.within(place, (scope, sink) => evaluate(expression, scope, sink)))) ??
    Value.null(type);
  switch (resource.addr.mode) {
    case 'managed':
      return provider.validateResourceConfig(request);
    case 'data':
      return provider.validateDataConfig(request);
    case 'ephemeral':
      return provider.validateEphemeralConfig(request);
    case 'action':
      return provider.validateActionConfig(request);
    case 'list': {
      const settings = {
        includeResource: await setting(resource.includeResource, BOOL),
        limit: await setting(resource.limit, NUMBER),
      };
      return provider.validateListConfig({ ...request, ...settings });
    }
  }
}

function checkIgnoredPaths({ resource, schema }: ResourceNode, sink: Diagnostics): void {
  for (const steps of resource.ignoreChanges === 'all' ? [] : resource.ignoreChanges) {
    checkTraversal(schema!.block, steps, sink);
    const attribute = attributeAtPath(schema!.block, steps);
    if (!attribute?.computed || attribute.optional) continue;
    const detail = `Only the provider sets ${formatPath(steps).slice(1)}, so there is no change to ignore. Remove it from ignore_changes.`;
    sink.warn('Redundant ignore_changes element', detail, resource.typeRange);
  }
}

function startAny({ context, sink }: Walk, source: string): Promise<Provider | undefined> {
  return context.providers.any(source).catch((error) => reportFailure(error, sink));
}

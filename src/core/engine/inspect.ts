import { instanceAddr } from '../../model/addrs/index.ts';
import { Diagnostics } from '../../base/index.ts';
import {
  buildGraph,
  FAILED,
  type InputValue,
  type ModuleInstance,
  type Outcome,
  type Place,
  type ResourceNode,
} from '../eval/index.ts';
import type { Plan } from '../../model/plan/index.ts';
import type { State } from '../../model/state/index.ts';
import { eachInstance, unknownObject, type InstanceResult } from './block-value.ts';
import type { EngineContext } from './context.ts';
import { openEphemeral } from './open-ephemeral.ts';
import { readData } from './read-data.ts';
import { evaluateConfig } from './resource-config.ts';
import { adoptProviders, storedProviders } from './stored-providers.ts';
import { byResource, storedBlockValue, storedValue } from './stored-values.ts';
import { Walk } from './walk.ts';
import { StoredSecrets } from './stored-secrets.ts';

export interface InspectOptions {
  readonly variables: ReadonlyMap<string, InputValue>;
  /** Resources then have their planned values instead of their stored ones. */
  readonly plan?: Plan | undefined;
  /** Whether ephemeral resources are opened, as a provider's configuration may need. */
  readonly opensEphemerals?: boolean | undefined;
  /** Whether data sources are read anew, wherever their arguments are known. */
  readonly readsData?: boolean | undefined;
  /** Runs one instance of a `list` block, given its position among them. */
  readonly list?: ((node: ResourceNode, place: Place, position: number) => Promise<InstanceResult>) | undefined;
}

/**
 * A lazy walk over a state or a plan, which changes nothing: `walk.evaluator.probe` evaluates an expression in it.
 * Use it inside `walk.run`, so that what it starts is closed. Undefined if the configuration is invalid.
 */
export function inspect(
  context: EngineContext,
  state: State,
  { variables, plan, opensEphemerals, readsData, list }: InspectOptions,
): Walk | undefined {
  const { config, schemas, sink } = context;
  const found = new Diagnostics();
  const graph = buildGraph(config, schemas, storedProviders(adoptProviders(state, schemas)), found);
  sink.addAll(found.list);
  if (!graph || found.hasErrors) return undefined;
  const stored = byResource(state);
  const secrets = plan?.mode === 'normal' ? undefined : StoredSecrets.of(context, graph, state, variables);
  const planned = new Map(
    plan?.changes.filter(({ deposed }) => deposed === undefined).map(({ addr, after }) => [addr.id, after]),
  );

  async function resource(node: ResourceNode, module: ModuleInstance): Promise<Outcome> {
    const isEphemeral = node.resource.addr.mode === 'ephemeral';
    const isRead = readsData && node.resource.addr.mode === 'data';
    const isListed = list && node.resource.addr.mode === 'list';
    if (plan?.mode !== 'normal' && !isEphemeral && !isRead && !isListed) {
      const value = storedBlockValue(node, module, stored);
      return { status: 'ok', value: secrets ? await secrets.hide(node, module.addr, value) : value };
    }
    const expanded = await walk.expand(node, module);
    if (!expanded) return FAILED;
    return eachInstance(walk, node, module, expanded.expansion, (instance) => {
      if (isEphemeral) return opensEphemerals ? openEphemeral(walk, node, { module, instance }) : unknownObject(node);
      if (isListed) return list(node, { module, instance }, expanded.expansion.instances!.indexOf(instance));
      if (isRead) return readIfKnown(walk, node, { module, instance });
      const { id } = instanceAddr(module.addr, node.resource.addr, instance.key);
      return planned.get(id) ?? storedValue(node, state.get(id)?.current);
    });
  }

  const walk: Walk = new Walk(context, graph, {
    variables,
    unknownExpansion: list ? 'error' : 'tolerate',
    conditions: { resource: 'skip', output: 'skip' },
    assertions: 'skip',
    impure: !plan,
    planTimestamp: plan?.timestamp,
    resource,
  });
  return walk;
}

async function readIfKnown(walk: Walk, node: ResourceNode, place: Place): Promise<InstanceResult> {
  const config = await evaluateConfig(walk, node, place);
  if (!config?.isWhollyKnown) return config && unknownObject(node);
  const site = await walk.site(node, place);
  return typeof site === 'object' ? (await walk.turns.run(() => readData(walk, site, config)))?.state : site;
}

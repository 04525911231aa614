// `list` blocks: asking providers which objects exist.
import { compareInstances, type InstanceAddr } from '../../model/addrs/index.ts';
import type { InputValue, Place, ResourceNode } from '../eval/index.ts';
import { evaluate, formatText, valueToHcl, type Expression } from '../../language/hcl/index.ts';
import type { ListedResource } from '../../model/provider/index.ts';
import { impliedType } from '../../model/schema/index.ts';
import type { State } from '../../model/state/index.ts';
import { BOOL, NUMBER, toInteger, tryConvert, Value, type Type } from '../../language/values/index.ts';
import type { InstanceResult } from './block-value.ts';
import type { EngineContext } from './context.ts';
import { generatedBody } from './generated-config.ts';
import { inspect } from './inspect.ts';
import { markSecrets } from './objects.ts';
import { accept } from './report.ts';
import { evaluateConfig } from './resource-config.ts';
import { about, type Site } from './site.ts';
import type { Walk } from './walk.ts';

const DEFAULT_LIMIT = 100;

export interface FoundObject extends ListedResource {
  /** A `resource` block and its `import` block, when they were asked for. */
  readonly generated?: { readonly resource: string; readonly import: string } | undefined;
}

/** What one instance of a `list` block found. Its values carry their sensitive marks. */
export interface Listing {
  readonly addr: InstanceAddr;
  readonly config: Value;
  readonly identityVersion: number;
  readonly found: readonly FoundObject[];
}

export interface QueryOptions {
  readonly variables: ReadonlyMap<string, InputValue>;
  readonly generateConfig: boolean;
}

/** Runs every `list` block, with resources as the state has them. Sorted by address; partial after errors. */
export async function query(
  context: EngineContext,
  state: State,
  { variables, generateConfig }: QueryOptions,
): Promise<Listing[]> {
  const listings: Listing[] = [];
  async function list(node: ResourceNode, place: Place, position: number): Promise<InstanceResult> {
    const site = await walk!.site(node, place);
    if (typeof site !== 'object') return site;
    const name = [node.resource.addr.name, ...(site.addr.key === undefined ? [] : [position])].join('_');
    const listing = await walk!.turns.run(() => listInstance(walk!, site, generateConfig ? name : undefined));
    if (listing) listings.push(listing);
    return listing && listValue(walk!, site, listing);
  }
  const walk = inspect(context, state, { variables, opensEphemerals: true, readsData: true, list });
  await walk?.run(() => walk.evaluateAll((node) => node.kind === 'resource' && node.resource.addr.mode === 'list'));
  return listings.sort((a, b) => compareInstances(a.addr, b.addr));
}

interface ListArguments {
  readonly config: Value;
  readonly include: Value;
  readonly limit: Value;
  readonly most: number;
}

async function listArguments(walk: Walk, { node, place, addr }: Site): Promise<ListArguments | undefined> {
  const config = await evaluateConfig(walk, node, place);
  const include = await setting(walk, place, node.resource.includeResource, Value.FALSE, BOOL);
  const limit = await setting(walk, place, node.resource.limit, Value.integer(DEFAULT_LIMIT), NUMBER);
  if (!config || !include || !limit) return undefined;
  if (!config.isWhollyKnown) {
    const detail = `The config of ${addr.id} needs values that are known only after an apply.`;
    return void walk.sink.error('Invalid list configuration', detail, node.range);
  }
  const most = toInteger(limit.asNumber());
  if (most !== undefined && most >= 0) return { config, include, limit, most };
  const detail = 'It must be a whole number, and not negative.';
  return void walk.sink.error('Invalid limit argument', detail, node.resource.limit!.range);
}

async function listInstance(walk: Walk, site: Site, generatedName: string | undefined): Promise<Listing | undefined> {
  const { node, addr, provider } = site;
  const { type } = addr.resource;
  const given = await listArguments(walk, site);
  if (!given) return undefined;
  const { config, include, limit, most } = given;
  const schema = managedSchema(walk, site);
  if (!schema?.identity)
    return void walk.sink.error(
      { code: 'identity-schema-not-found', summary: `Identity schema not found for resource type ${type}` },
      'This is a bug in the provider.',
      node.range,
    );

  const verdict = await provider.validateListConfig({ type, config, includeResource: include, limit });
  if (!accept(verdict, about(site), walk.sink)) return undefined;
  const response = await provider.listResource({
    type,
    config,
    includeResource: include.asBool() || generatedName !== undefined,
    limit: most,
  });
  if (!accept(response, about(site), walk.sink)) return undefined;
  const found: FoundObject[] = [];
  for (const [index, result] of response.results.entries()) {
    const state = result.state && markSecrets(result.state, schema.block);
    const body =
      generatedName === undefined
        ? undefined
        : state
          ? await generatedBody(walk, { ...site, schema }, { ...result, state })
          : '';
    const generated =
      body === undefined ? undefined : blocksFor(site, `${generatedName}_${index}`, body, result.identity);
    found.push({ ...result, state, generated });
  }
  return { addr, config, identityVersion: schema.identity.version, found };
}

function managedSchema({ graph }: Walk, { home, addr }: Site): Site['schema'] | undefined {
  return graph.schemas.get(home.provider.source)!.resource('managed', addr.resource.type);
}

async function setting(
  walk: Walk,
  place: Place,
  expression: Expression | undefined,
  usual: Value,
  type: Type,
): Promise<Value | undefined> {
  if (!expression) return usual;
  return walk.evaluator.within(place, (scope, sink) => {
    const value = tryConvert(evaluate(expression, scope, sink), type);
    if (value?.isKnown) return value.isNull ? usual : value.unmarked();
    const summary = type === BOOL ? 'Invalid include_resource argument' : 'Invalid limit argument';
    if (!sink.hasErrors)
      sink.error(summary, `It must be a ${type.kind} that is known before any apply.`, expression.range);
    return undefined;
  });
}

function blocksFor({ addr, node }: Site, name: string, body: string, identity: Value): FoundObject['generated'] {
  const { type } = addr.resource;
  const provider = `provider = ${[node.resource.provider.name, node.resource.provider.alias].filter(Boolean).join('.')}`;
  return {
    resource: formatText(`resource "${type}" "${name}" {\n${provider}\n${body}}`),
    import: formatText(
      `import {\nto = ${type}.${name}\n${provider}\nidentity = ${valueToHcl(identity.unmarkedDeep())}\n}`,
    ),
  };
}

function listValue(walk: Walk, site: Site, { config, found }: Listing): Value {
  const absent = Value.null(impliedType(managedSchema(walk, site)!.block));
  const data = found.map(({ displayName, identity, state }) =>
    Value.object(Object.entries({ display_name: Value.string(displayName), identity, state: state ?? absent })),
  );
  return Value.object(Object.entries({ config, data: Value.tuple(data) }));
}

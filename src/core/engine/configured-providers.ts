import { entryOf, type Diagnostics } from '../../base/index.ts';
import type { Scope } from '../../language/hcl/index.ts';
import { containsSecret, type Value } from '../../language/values/index.ts';
import { formatKey, type InstanceAddr } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import type { Provider } from '../../model/provider/index.ts';
import { decodeBody, emptyValue, type BlockSchema } from '../../model/schema/index.ts';
import type { ProviderPlace } from '../../model/state/index.ts';
import {
  expand,
  type Evaluator,
  type Instance,
  type ModuleInstance,
  type ProviderNode,
  upstreamOf,
} from '../eval/index.ts';
import type { EngineContext } from './context.ts';
import { markSecrets, secretPaths } from './objects.ts';
import type { Turns } from './pace/turns.ts';
import type { PooledProvider } from './provider-pool.ts';
import { accept, reportDeprecatedArguments, reportFailure, type About } from './report.ts';
import { providerName } from './site.ts';

/** `deferred`: its configuration is not known yet, and the caller allowed for that. */
export type Configured = Provider | 'deferred' | undefined;

/** Starts and configures each provider configuration when something first needs it. */
export class ConfiguredProviders {
  readonly #context: EngineContext;
  readonly #evaluator: Evaluator;
  readonly #turns: Turns;
  readonly #configured = new Map<string, Promise<Configured>>();
  /** By the address of their provider block. */
  readonly #taken = new Map<string, PooledProvider[]>();
  readonly #settings = new Map<string, Value>();
  readonly #metas = new Map<string, Value | undefined>();

  constructor(context: EngineContext, evaluator: Evaluator, turns: Turns) {
    this.#turns = turns;
    this.#context = context;
    this.#evaluator = evaluator;
  }

  /** Undefined after an error. `user` is the first object that needs it, for the message. */
  get(home: ProviderPlace, user: string): Promise<Configured> {
    const configure = () => this.#configure(home, user).catch((error) => reportFailure(error, this.#context.sink));
    return entryOf(this.#configured, providerName(home), configure);
  }

  /** Like `get`, unless a test has a stand-in for the object. */
  forObject(addr: InstanceAddr, home: ProviderPlace): Promise<Configured> {
    const { test, sink } = this.#context;
    return test?.provider(addr, home.provider)?.catch((error) => reportFailure(error, sink)) ?? this.get(home, addr.id);
  }

  /** What it was configured with, if that holds a secret. */
  settings(home: ProviderPlace): Value | undefined {
    return this.#settings.size === 0 ? undefined : this.#settings.get(providerName(home));
  }

  /** The module's `provider_meta` block for a provider. */
  meta(config: Config, source: string): Value | undefined {
    const { providerMetas } = config.module;
    if (providerMetas.size === 0) return undefined;
    const key = `${config.path} ${source}`;
    if (!this.#metas.has(key)) this.#metas.set(key, decodeMeta(config, source, this.#context));
    return this.#metas.get(key);
  }

  /** Nothing needs this configuration any more. The last process of a provider that has functions stays for them. */
  end(id: string): void {
    const { providers, schemas } = this.#context;
    for (const pooled of this.#taken.get(id) ?? []) {
      const [someFunction] = schemas.get(pooled.source)!.functionNames();
      if (someFunction === undefined || providers.count(pooled.source) > 1) providers.release(pooled);
    }
  }

  close(): void {
    for (const pooled of [...this.#taken.values()].flat()) this.#context.providers.release(pooled);
  }

  async #configure(home: ProviderPlace, user: string): Promise<Configured> {
    const { sink, schemas, providers, test, admitProvider } = this.#context;
    const evaluator = this.#evaluator;
    const node = evaluator.graph.providers.get(home.provider.id);
    if (!node) {
      const detail = `${user} is in the state, and belongs to ${home.provider.id}, which is no longer in the configuration. Put that provider block back until its objects are destroyed or forgotten.`;
      return void sink.error('Provider configuration not present', detail);
    }
    const [module] = await evaluator.modulesOf(node.config);
    const status = module ? (await evaluator.outcome(node, module)).status : 'failed';
    if (!module || status !== 'ok') return status === 'deferred' ? status : undefined;

    const instance = await this.#instanceOf(node, module, home, user);
    const schema = schemas.get(home.provider.source)!.provider;
    const place = { module, instance };
    const marked =
      instance &&
      (await evaluator.within(
        place,
        (scope, found) => test?.providerConfig(home.provider, found) ?? markedConfig(node, schema, scope, found),
      ));
    if (!marked) return undefined;
    if (
      admitProvider &&
      !(await admitProvider(home, markSecrets(marked, schema, secretPaths(marked)), node.provider.block?.range))
    )
      return undefined;
    const config = marked.unmarkedDeep();
    if (!config.isWhollyKnown && evaluator.phase.unknownExpansion === 'defer') return 'deferred';
    if (!config.isWhollyKnown && !this.#mayConfigureUnknown(node)) return undefined;

    const { id, source } = home.provider;
    const pooled = providers.take(source);
    entryOf(this.#taken, id, () => []).push(pooled);
    const [provider, verdict] = await Promise.all([pooled.provider, providers.validateConfig(source, config)]);
    const settings = markSecrets(marked, schema);
    if (containsSecret(settings)) this.#settings.set(providerName(home), settings);
    const subject = { ...aboutProvider(node, schema), given: () => [settings] };
    const isValid = accept(verdict, subject, sink);
    const response = isValid && (await this.#turns.apart(() => provider.configure({ config })));
    return response && accept(response, subject, sink) ? provider : undefined;
  }

  /** A provider may take an unknown setting as unset, and then reach a default account. */
  #mayConfigureUnknown(node: ProviderNode): boolean {
    const { upstreams, sink } = this.#context;
    const outputs = upstreams?.unknownOutputs(new Set(Array.from(upstreamOf([node]), ({ id }) => id))) ?? [];
    if (outputs.length === 0) return true;
    const detail = `The settings of ${node.provider.addr.id} are not known yet, and may come from:\n  ${outputs.join('\n  ')}\n\nTo apply in rounds, add -converge.`;
    sink.error('Upstream output is not known yet', detail, node.provider.block?.range);
    return false;
  }

  async #instanceOf(
    { provider }: ProviderNode,
    module: ModuleInstance,
    { providerKey }: ProviderPlace,
    user: string,
  ): Promise<Instance | undefined> {
    const repetition = { count: undefined, forEach: provider.block?.forEach, enabled: undefined };
    const expansion = await this.#evaluator.within({ module }, (scope, sink) => expand(repetition, false, scope, sink));
    const instance = expansion?.instances?.find(({ key }) => key === providerKey);
    if (expansion && !instance) {
      const detail = `${user} needs ${provider.addr.id}${formatKey(providerKey)}, which that provider's for_each does not give. Keep the key until the objects that use it are destroyed.`;
      this.#context.sink.error('Provider instance not present', detail);
    }
    return instance;
  }
}

export function markedConfig({ provider }: ProviderNode, schema: BlockSchema, scope: Scope, sink: Diagnostics): Value {
  const { block, addr } = provider;
  if (block) {
    const { body, range } = block;
    return reportDeprecatedArguments(decodeBody(body, schema, scope, sink), { body, schema, range }, sink);
  }
  const required = [...schema.attributes].filter(([, attribute]) => attribute.required).map(([name]) => name);
  if (required.length > 0) {
    const detail = `${addr.id} needs ${required.join(', ')}. Add a provider block to the root module that sets them.`;
    sink.error('Invalid provider configuration', detail);
  }
  return emptyValue(schema);
}

export function aboutProvider({ provider: { addr, block } }: ProviderNode, schema: BlockSchema): About {
  return { address: addr.id, source: block && { body: block.body, schema, range: block.range } };
}

function decodeMeta(config: Config, source: string, { schemas, sink }: EngineContext): Value | undefined {
  const block = [...config.module.providerMetas].find(([name]) => config.providerSource(name) === source)?.[1];
  const schema = schemas.get(source)?.providerMeta;
  if (block && !schema) {
    const detail = `Remove this block: the provider takes no provider_meta.`;
    sink.error(
      { code: 'provider-doesnt-support-provider-meta', summary: `Provider ${source} doesn't support provider_meta` },
      detail,
      block.range,
    );
  }
  return block && schema && decodeBody(block.body, schema, undefined, sink);
}

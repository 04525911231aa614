import { instanceAddr, type InstanceAddr } from '../../model/addrs/index.ts';
import { entryOf, type CheckResult, type Diagnostics } from '../../base/index.ts';
import {
  enclosing,
  Evaluator,
  expand,
  type Expansion,
  type Instance,
  type ModuleInstance,
  type Node,
  type Phase,
  type Place,
  type RefGraph,
  type ResourceNode,
} from '../eval/index.ts';
import { evaluate } from '../../language/hcl/index.ts';
import type { FunctionResponse } from '../../model/provider/index.ts';
import type { ProviderPlace } from '../../model/state/index.ts';
import { containsLanguageMarks, STRING, tryConvert, Value } from '../../language/values/index.ts';
import { ConfiguredProviders } from './configured-providers.ts';
import type { EngineContext } from './context.ts';
import { Leases } from './ephemeral.ts';
import { Turns } from './pace/turns.ts';
import { reportFailure } from './report.ts';
import type { Site, Subject } from './site.ts';

export type WalkRules = Omit<Phase, 'surroundings' | 'callProvider'> & {
  readonly applying?: boolean;
  /** Whether `timestamp` and its like give real values. */
  readonly impure?: boolean;
  readonly planTimestamp: string | undefined;
};

/** A block's instances in one module instance. `deferred` when they, or something that they need, must wait. */
export interface Expanded {
  readonly expansion: Expansion;
  readonly isDeferred: boolean;
}

const ON_DEMAND = new Set<Node['kind']>(['view', 'provider', 'imports']);

/** One pass over the configuration: an evaluator, and the providers that are configured for it. */
export class Walk {
  readonly context: EngineContext;
  readonly graph: RefGraph;
  readonly sink: Diagnostics;
  readonly evaluator: Evaluator;
  readonly providers: ConfiguredProviders;
  readonly leases: Leases;
  readonly turns: Turns;
  /** The instances that their provider has asked to plan in a later round. */
  readonly postponed = new Set<string>();
  /** The blocks whose instance keys are made from a secret. */
  readonly secretKeys = new Set<string>();
  readonly #expanded = new Map<ModuleInstance, Map<Node, Promise<Expanded | undefined>>>();
  readonly #instancesByKey = new Map<Expansion, Map<Instance['key'], Instance>>();

  constructor(context: EngineContext, graph: RefGraph, rules: WalkRules) {
    const { workspace, cwd, sink, test } = context;
    const functions = context.functions({ pure: !rules.impure, planTimestamp: rules.planTimestamp });
    const surroundings = {
      functions,
      workspace,
      cwd,
      applying: rules.applying ?? false,
      deprecations: context.deprecations,
      hasShallowNullTests: context.peer === 'opentofu',
    };
    this.context = context;
    this.graph = graph;
    this.sink = sink;
    this.evaluator = new Evaluator(
      graph,
      {
        ...rules,
        surroundings,
        keepsGoing: context.keepsGoing,
        moduleStandIn: test && ((addr) => test.moduleOutputs(addr)),
        hideKeysOf: (block) => this.hideKeysOf(block),
        callProvider: (...call) => this.#call(...call),
      },
      sink,
    );
    test?.evaluating(this.evaluator);
    this.turns = new Turns(context, graph, surroundings.applying);
    this.providers = new ConfiguredProviders(context, this.evaluator, this.turns);
    this.leases = new Leases(context);
  }

  /** Runs the pass, heeding interrupts, and then closes what it opened. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    const { stop, emit, providers } = this.context;
    const interrupt = (): void => {
      emit({ type: 'stopping' });
      void providers.interrupt();
    };
    stop.addEventListener('abort', interrupt);
    try {
      return await work();
    } finally {
      // If `work` threw, calls may still be in flight, and their results must not be lost.
      await this.turns.close();
      stop.removeEventListener('abort', interrupt);
      await this.leases.closeAll();
      this.providers.close();
    }
  }

  /** Evaluates every node that passes the test. Views, providers and joined imports are left to whatever needs them. */
  evaluateAll(isWanted: (node: Node) => boolean): Promise<void> {
    return this.evaluator.run(this.graph.nodes.filter((node) => !ON_DEMAND.has(node.kind) && isWanted(node)));
  }

  /** Awaits a block's inputs and finds its instances. Undefined if either failed. */
  expand(node: ResourceNode, module: ModuleInstance): Promise<Expanded | undefined> {
    const inModule = entryOf(this.#expanded, module, () => new Map<Node, Promise<Expanded | undefined>>());
    return entryOf(inModule, node, async () => {
      const { evaluator } = this;
      const status = await evaluator.inputs(node, module);
      if (status === 'failed') return undefined;
      const { selfReference: own, resource } = node;
      const range = (resource.count ?? resource.forEach)?.range;
      const isCircular = own && own.file === range?.file && own.start >= range.start && own.end <= range.end;
      if (isCircular && evaluator.phase.unknownExpansion === 'error') return this.#refuseSelfReference(node);
      const allowUnknown = status === 'deferred' || evaluator.phase.unknownExpansion !== 'error';
      const expansion = await evaluator.within({ module }, (scope, sink) =>
        expand(node.resource, allowUnknown, scope, sink),
      );
      if (expansion?.hasSecretKeys) this.hideKeysOf(node.resource.addr.id);
      return (
        expansion && { expansion, isDeferred: status === 'deferred' || !expansion.instances || module.isPlaceholder }
      );
    });
  }

  #refuseSelfReference({ id, selfReference }: ResourceNode): undefined {
    const detail = `The configuration of ${id} cannot read ${id}, not even another of its instances. Split it into two blocks.`;
    this.sink.error('Self-referential block', detail, selfReference);
  }

  /** An instance with its provider configured. */
  async site(node: ResourceNode, place: Place): Promise<Site | 'deferred' | undefined> {
    const addr = instanceAddr(place.module.addr, node.resource.addr, place.instance?.key);
    if (node.selfReference) return this.#refuseSelfReference(node);
    const providerKey = node.provider.key && (await this.#providerKey(node, place));
    if (node.provider.key && providerKey === undefined) return undefined;
    const home = { provider: node.provider.addr, providerKey };
    const provider = await this.providers.forObject(addr, home);
    if (typeof provider !== 'object') return provider;
    return {
      addr,
      node,
      place,
      schema: node.schema!,
      home,
      provider,
      providerSettings: this.providers.settings(home),
      providerMeta: this.providers.meta(node.config, home.provider.source),
    };
  }

  instanceOf(expansion: Expansion, key: Instance['key']): Instance | undefined {
    const index = () => new Map(expansion.instances?.map((one) => [one.key, one]));
    return entryOf(this.#instancesByKey, expansion, index).get(key);
  }

  /** The declared instance at an address. `absent` if the configuration does not have it. */
  async siteAt(addr: InstanceAddr): Promise<Site | 'absent' | 'deferred' | undefined> {
    const node = this.graph.resources.get(addr.blockId);
    const module = node ? await this.evaluator.findModule(addr.module) : 'absent';
    if (!node || typeof module !== 'object') return module as 'absent' | undefined;
    const expanded = await this.expand(node, module);
    if (!expanded || expanded.isDeferred) return expanded && 'deferred';
    const instance = this.instanceOf(expanded.expansion, addr.key);
    return instance ? this.site(node, { module, instance }) : 'absent';
  }

  /** A stored object with its provider configured, whether or not the configuration still declares it. */
  async subject(addr: InstanceAddr, home: ProviderPlace): Promise<Subject | 'deferred' | undefined> {
    const provider = await this.providers.forObject(addr, home);
    if (typeof provider !== 'object') return provider;
    const { source } = home.provider;
    const schema = this.graph.schemas.get(source)?.resource(addr.resource.mode, addr.resource.type);
    if (!schema) {
      const detail = `${addr.id} is in the state, but this version of ${source} has no such type. Select a version that has it, or forget the object with: loam state rm '${addr.id}'`;
      return void this.sink.error(
        {
          code: 'no-schema-for-stored-object',
          summary: `no schema available for ${addr.resourceId} while reading state`,
        },
        detail,
      );
    }
    const node = this.graph.resources.get(addr.blockId);
    const providerMeta = node && this.providers.meta(node.config, source);
    return { addr, schema, home, provider, node, providerMeta, providerSettings: this.providers.settings(home) };
  }

  hideKeysOf(block: string): void {
    if (!this.secretKeys.has(block)) this.context.emit({ type: 'secret-keys', block });
    this.secretKeys.add(block);
  }

  checkResults(): CheckResult[] {
    return this.evaluator.checks.results((node) => this.evaluator.hasNoInstances(node.config));
  }

  async #providerKey(node: ResourceNode, place: Place): Promise<string | undefined> {
    const { expression, passedTo } = node.provider.key!;
    const callee = passedTo && enclosing(place.module, passedTo);
    return this.evaluator.within(
      callee ? { module: callee.parent!, instance: callee.instance } : place,
      (scope, sink) => {
        const key = tryConvert(evaluate(expression, scope, sink), STRING);
        if (key?.isPresent && !containsLanguageMarks(key)) return key.asString();
        const detail = 'The key must be a string that is known during the plan, and neither sensitive nor ephemeral.';
        if (!sink.hasErrors) sink.error('Invalid provider instance key', detail, expression.range);
        return undefined;
      },
    );
  }

  async #call(source: string, name: string, args: readonly Value[]): Promise<FunctionResponse> {
    const response = await this.context.providers
      .borrow(source, (provider) => provider.callFunction({ name, args }))
      .catch((error) => reportFailure(error, this.sink));
    return response ?? { result: Value.DYNAMIC, error: { message: 'the provider did not start' } };
  }
}

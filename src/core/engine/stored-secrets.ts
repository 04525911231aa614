import { Diagnostics } from '../../base/index.ts';
import type { InstanceAddr, InstanceKey, ModuleAddr } from '../../model/addrs/index.ts';
import {
  formerInstance,
  repetitionKind,
  type InputValue,
  type ModuleInstance,
  type Node,
  type Outcome,
  type RefGraph,
  type ResourceNode,
} from '../eval/index.ts';
import { impliedType } from '../../model/schema/index.ts';
import type { State } from '../../model/state/index.ts';
import { HIDDEN, mapMembers, mapOf, Value, type Type } from '../../language/values/index.ts';
import type { EngineContext } from './context.ts';
import { hideLike, hideLikeArguments } from './hidden.ts';
import { SecretSearch } from './secret-search.ts';
import { byResource, storedBlockValue, type InstancesByResource } from './stored-values.ts';
import { Walk } from './walk.ts';

/** Follows secrets through the configuration to stored objects and outputs. It has a walk of its own, whose errors concern nobody. */
export class StoredSecrets {
  readonly #search: SecretSearch;
  readonly #stored: InstancesByResource;
  readonly #walk: Walk;

  /** Undefined if the state has no secret that has lost its mark. */
  static of(
    context: EngineContext,
    graph: RefGraph,
    state: State,
    variables: ReadonlyMap<string, InputValue>,
  ): StoredSecrets | undefined {
    const search = new SecretSearch(state, context.schemas);
    return search.hasSources ? new StoredSecrets(context, graph, state, variables, search) : undefined;
  }

  constructor(
    context: EngineContext,
    graph: RefGraph,
    state: State,
    variables: ReadonlyMap<string, InputValue>,
    search: SecretSearch,
  ) {
    this.#search = search;
    this.#stored = byResource(state);
    this.#walk = new Walk({ ...context, sink: new Diagnostics(), test: undefined }, graph, {
      variables,
      unknownExpansion: 'tolerate',
      conditions: { resource: 'skip', output: 'skip' },
      assertions: 'skip',
      planTimestamp: undefined,
      resource: (node, module) => this.#resource(node, module),
    });
  }

  /** The blocks and module calls whose keys are made from a secret, among them those in the given addresses. */
  async secretKeys(addrs: readonly InstanceAddr[]): Promise<ReadonlySet<string>> {
    const { graph, evaluator } = this.#walk;
    for (const addr of addrs) {
      const node = graph.resources.get(addr.blockId);
      if (node) await evaluator.outcome(node, await evaluator.formerModule(addr.module, node.config));
    }
    return this.#walk.secretKeys;
  }

  /** Adds the hidden marks to the stored value of a whole block, or of an output. */
  async hide(node: Node, module: ModuleAddr, value: Value): Promise<Value> {
    return hideLike(this.#search.hide(value, declaredType(node)), await this.#valueOf(node, module));
  }

  async hideObject(addr: InstanceAddr, object: Value): Promise<Value> {
    const node = this.#walk.graph.resources.get(addr.blockId);
    if (!node) return object;
    const { evaluator } = this.#walk;
    // The configuration may no longer have the instance, or its module, but still says what such an object is made from.
    const module = await evaluator.formerModule(addr.module, node.config);
    const traced = objectAt((await evaluator.outcome(node, module)).value, addr.key);
    await evaluator.inputs(node, module);
    const place = { module, instance: formerInstance(addr.key) };
    return hideLikeArguments(this.#walk, node, place, traced ? hideLike(object, traced) : object);
  }

  async #valueOf(node: Node, addr: ModuleAddr): Promise<Value> {
    const { evaluator } = this.#walk;
    const module = await evaluator.findModule(addr);
    return typeof module === 'object' ? (await evaluator.outcome(node, module)).value : Value.DYNAMIC;
  }

  async #resource(node: ResourceNode, module: ModuleInstance): Promise<Outcome> {
    const whole = this.#search.hide(storedBlockValue(node, module, this.#stored), declaredType(node));
    const expansion = whole.isPresent ? (await this.#walk.expand(node, module))?.expansion : undefined;
    const objects = new Map<InstanceKey, Value>();
    for (const instance of expansion?.instances ?? []) {
      const object = objectAt(whole, instance.key);
      if (object) objects.set(instance.key, await hideLikeArguments(this.#walk, node, { module, instance }, object));
    }
    const value = objects.get(undefined) ?? mapMembers(whole, (object, key) => objects.get(key) ?? object);
    return { status: 'ok', value: expansion?.hasSecretKeys ? value.withMarks([HIDDEN]) : value };
  }
}

/** Of a whole block. The search takes any collection for any other. */
function declaredType(node: Node): Type | undefined {
  if (node.kind !== 'resource' || !node.schema) return undefined;
  const type = impliedType(node.schema.block);
  return ['count', 'for_each'].includes(repetitionKind(node.resource)) ? mapOf(type) : type;
}

function objectAt(block: Value, key: InstanceKey): Value | undefined {
  if (typeof key !== 'number') return key === undefined ? block : block.get(key);
  return block.isPresent && block.isSequence ? block.items()[key] : undefined;
}

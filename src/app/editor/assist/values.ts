import { Diagnostics, entryOf } from '../../../base/index.ts';
import { eachInstance, unknownObject, Walk } from '../../../core/engine/index.ts';
import {
  addNode,
  Binder,
  buildGraph,
  expand,
  FAILED,
  placeholderInstance,
  repetitionKind,
  type Expansion,
  type InputValue,
  type ModuleInstance,
  type Node,
} from '../../../core/eval/index.ts';
import { evaluate, type Expression } from '../../../language/hcl/index.ts';
import { containsSecret, identical, isSecret, SENSITIVE, Value } from '../../../language/values/index.ts';
import type { Config, Repetition } from '../../../model/config/index.ts';
import { readGivenVariables } from '../../root/given-variables.ts';
import { inputOf } from '../../root/variables.ts';
import { engineContext } from '../project/engine-context.ts';
import type { Snapshot } from '../project/snapshot.ts';
import { hasDoubtfulFlag } from './doubtful-flags.ts';

/** With more instances than this, nothing is said of a value. */
const MOST_PLACES = 200;
const ONCE: Repetition = { count: undefined, forEach: undefined, enabled: undefined };

const known = new WeakMap<Snapshot, Values | null>();

/** Undefined if references form a cycle, or if it is unclear what is secret. */
export function valuesOf(snapshot: Snapshot): Values | undefined {
  return entryOf(known, snapshot, () => makeValues(snapshot) ?? null) ?? undefined;
}

function makeValues(snapshot: Snapshot): Values | undefined {
  if (hasDoubtfulFlag(snapshot)) return undefined;
  const sink = new Diagnostics();
  const context = engineContext(snapshot, sink);
  const graph = buildGraph(context.config, context.schemas, [], sink);
  if (!graph) return undefined;
  const walk: Walk = new Walk(context, graph, {
    variables: rootInputs(snapshot),
    unknownExpansion: 'tolerate',
    conditions: { resource: 'skip', output: 'skip', variable: 'skip' },
    assertions: 'skip',
    planTimestamp: undefined,
    async resource(node, module) {
      const expanded = node.schema && (await walk.expand(node, module));
      if (!expanded || (expanded.expansion.instances?.length ?? 0) > MOST_PLACES) return FAILED;
      return eachInstance(walk, node, module, expanded.expansion, () => unknownObject(node));
    },
  });
  return new Values(walk, snapshot);
}

/** From the environment and the automatic files. A required variable that has no value is unknown. */
function rootInputs({ root, config }: Snapshot): Map<string, InputValue> {
  const sink = new Diagnostics();
  const given = readGivenVariables(root, sink);
  const inputs = new Map<string, InputValue>();
  for (const [name, variable] of config.module.variables) {
    const source = given.get(name);
    if (source) inputs.set(name, inputOf(source, variable, sink));
    else if (!variable.default) inputs.set(name, { value: Value.DYNAMIC });
  }
  return inputs;
}

/** What expressions come to before any state is read. Each answer lists the distinct values over all instances. */
export class Values {
  readonly #walk: Walk;
  readonly #snapshot: Snapshot;

  constructor(walk: Walk, snapshot: Snapshot) {
    this.#walk = walk;
    this.#snapshot = snapshot;
  }

  /** `block` gives `count` and `each` their meaning. Empty if it cannot be evaluated. */
  async of(expression: Expression, folder: string, block: Repetition = ONCE): Promise<Value[]> {
    const { evaluator } = this.#walk;
    const values: Value[] = [];
    for (const { module, node } of await this.#prepared(folder, [expression], block)) {
      const expansion = await this.#expansion(module, block);
      const instances = expansion?.instances ?? [placeholderInstance(repetitionKind(block))];
      if (values.length + instances.length > MOST_PLACES || (await evaluator.inputs(node, module)) === 'failed')
        return [];
      for (const instance of instances) {
        const value = await evaluator.within(
          { module, instance },
          (scope, sink) => evaluate(expression, scope, sink),
          new Diagnostics(),
        );
        if (!value) return [];
        values.push(value);
      }
    }
    return distinct(values);
  }

  /** In each instance of the module. Undefined stands for a number that is unknown or secret. */
  async instanceCounts(block: Repetition, folder: string): Promise<(number | undefined)[]> {
    const counts = new Set<number | undefined>();
    const values = await this.of((block.count ?? block.forEach ?? block.enabled)!, folder);
    if (values.length === 0 || values.some(isSecret)) return [undefined];
    for (const { module } of await this.#prepared(folder, [], block))
      counts.add((await this.#expansion(module, block))?.instances?.length);
    return [...counts];
  }

  async #prepared(
    folder: string,
    expressions: readonly Expression[],
    block: Repetition,
  ): Promise<{ module: ModuleInstance; node: Node }[]> {
    const { graph, evaluator } = this.#walk;
    const places = [];
    const configs: Config[] = [...graph.modules.keys()].filter((config) => this.#snapshot.folderOf(config) === folder);
    for (const config of configs) {
      const sink = new Diagnostics();
      const node = addNode(graph, config, 'expression', undefined, { kind: 'probe' });
      const binder = new Binder(graph, node, sink);
      binder.expressions([block.count, block.forEach, block.enabled], { config });
      binder.expressions(expressions, { config, repetition: block });
      if (sink.hasErrors) return [];
      for (const module of await evaluator.modulesOf(config)) places.push({ module, node });
      if (places.length > MOST_PLACES) return [];
    }
    for (const { module, node } of places) await evaluator.inputs(node, module);
    return places;
  }

  async #expansion(module: ModuleInstance, block: Repetition): Promise<Expansion | undefined> {
    return this.#walk.evaluator.within(
      { module },
      (scope, sink) => expand(block, true, scope, sink),
      new Diagnostics(),
    );
  }
}

/** Secrets count as one, so that not even their number shows. */
function distinct(values: readonly Value[]): Value[] {
  const secret = values.find(containsSecret);
  if (secret && values.length > 1) return [Value.unknown(secret.type).withMarks([SENSITIVE])];
  return values.filter((value, at) => values.findIndex((other) => identical(value, other)) === at);
}

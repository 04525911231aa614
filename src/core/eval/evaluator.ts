import { childModule, moduleAddr, ROOT_MODULE, type ModuleAddr } from '../../model/addrs/index.ts';
import { Diagnostics, entryOf, type Awaitable } from '../../base/index.ts';
import type { Config } from '../../model/config/index.ts';
import { evaluate, type Expression, type Scope } from '../../language/hcl/index.ts';
import { Value } from '../../language/values/index.ts';
import { Binder } from './bind.ts';
import { enclosing, FAILED, worse, type Cell, type ModuleInstance, type Outcome, type Status } from './cell.ts';
import { CheckLog } from './check-log.ts';
import { computeCheck } from './checks.ts';
import { reportOuterDeprecations } from './deprecation.ts';
import { expand, formerInstance, placeholderInstance, type Instance } from './expansion.ts';
import { addNode, nodesOf, type Edge, type Node, type NodeOf, type RefGraph } from './graph.ts';
import { computeOutput, viewValue } from './outputs.ts';
import type { Phase } from './phase.ts';
import { ProviderFunctions } from './provider-functions.ts';
import { inputValues } from './recall.ts';
import { ModuleScope, type Place } from './scope.ts';
import { computeValidation, computeVariable } from './variables.ts';

type Work<T> = (scope: ModuleScope, sink: Diagnostics) => T;

const FINISHED: Outcome = { status: 'ok', value: Value.NULL };
const UNKNOWN: Outcome = { status: 'ok', value: Value.DYNAMIC };

/**
 * Gives each node its value in each module instance, once. A cell awaits the cells that it refers to and then
 * evaluates synchronously. The graph has no cycle, so no cell can wait for itself. Cells never reject over a
 * user's mistake: they report it and resolve to `failed`, and their dependants fail in silence.
 */
export class Evaluator {
  readonly graph: RefGraph;
  readonly phase: Phase;
  readonly sink: Diagnostics;
  readonly root: ModuleInstance;
  readonly checks: CheckLog;
  readonly #providerFunctions: ProviderFunctions;
  readonly #modules = new Map<Config, Promise<readonly ModuleInstance[]>>();
  readonly #modulesById = new Map<string, ModuleInstance>();
  readonly #formerModules = new Map<string, ModuleInstance>();

  constructor(graph: RefGraph, phase: Phase, sink: Diagnostics) {
    this.graph = graph;
    this.phase = phase;
    this.sink = sink;
    this.checks = new CheckLog(graph);
    this.#providerFunctions = new ProviderFunctions(graph.schemas, phase.callProvider);
    const nodes = nodesOf(graph, graph.root);
    const common = { parent: undefined, instance: undefined, isPlaceholder: false, cells: new Map() };
    this.root = { addr: ROOT_MODULE, config: graph.root, nodes, ...common };
  }

  /** Evaluates nodes in every instance of their modules. */
  async run(nodes: Iterable<Node>): Promise<void> {
    const byModule = new Map<Config, Node[]>();
    for (const node of nodes) entryOf(byModule, node.config, () => []).push(node);
    const runModule = async ([config, inside]: [Config, Node[]]): Promise<void> => {
      const outcomes: Promise<Outcome>[] = [];
      for (const module of await this.modulesOf(config))
        inside.forEach((node) => outcomes.push(this.outcome(node, module)));
      await Promise.all(outcomes);
    };
    await Promise.all(Array.from(byModule, runModule));
  }

  outcome(node: Node, module: ModuleInstance): Promise<Outcome> {
    return this.#cell(node, module).promise;
  }

  /** Waits for all that a node refers to, and says whether it can go on. */
  async inputs(node: Node, module: ModuleInstance): Promise<Status> {
    // Starting cells from a fresh stack keeps long chains from overflowing it.
    await Promise.resolve();
    const { edges } = node;
    const cells = edges.map(({ to }) => this.#cell(to, enclosing(module, to.config)));
    let status: Status = node.broken ? 'failed' : 'ok';
    for (let at = 0; at < cells.length; at++) {
      const outcome = cells[at]!.outcome ?? (await cells[at]!.promise);
      if (outcome.status !== 'ok') status = worse(status, statusThrough(edges[at]!, outcome));
    }
    return status;
  }

  /** Runs synchronous evaluation in a scope. Undefined if it reported an error. It waits only for provider functions. */
  within<T>(place: Place, work: Work<T>, sink: Diagnostics = this.sink): Awaitable<T | undefined> {
    return this.#attempt(new ModuleScope(place, this.phase.surroundings, this.#providerFunctions), work, sink);
  }

  /** The expression of a local or an output. It is not evaluated again while its inputs stay the same. */
  evaluateOnce(
    expression: Expression,
    node: Node,
    module: ModuleInstance,
    scope: ModuleScope,
    sink: Diagnostics,
  ): Value {
    const { recall } = this.phase;
    return recall?.evaluate(expression, inputValues(node, module), scope, sink) ?? evaluate(expression, scope, sink);
  }

  /** The instances of a module, leaving out those under a call that failed. */
  modulesOf(config: Config): Promise<readonly ModuleInstance[]> {
    return entryOf(this.#modules, config, async () => {
      const { expand: call } = nodesOf(this.graph, config);
      if (!call) return [this.root];
      const parents = await this.modulesOf(call.config);
      const outcomes = await Promise.all(parents.map((parent) => this.outcome(call, parent)));
      return outcomes.flatMap(({ children }) => children?.modules ?? []);
    });
  }

  /** The module instances that have been reached so far. */
  childModules(): Iterable<ModuleInstance> {
    return this.#modulesById.values();
  }

  hasReached(addr: ModuleAddr): boolean {
    return this.#modulesById.has(addr.id);
  }

  /** A module instance outside the walk, for expressions that refer to no block. */
  detachedModule(config: Config, addr: ModuleAddr): ModuleInstance {
    const parent = config.parent && this.root;
    return {
      addr,
      config,
      nodes: nodesOf(this.graph, config),
      parent,
      instance: undefined,
      isPlaceholder: false,
      cells: new Map(),
    };
  }

  /** Whether a module is known to have no instance at all, as opposed to not having been reached. */
  hasNoInstances(config: Config): boolean {
    const isEmptyIn = (module: ModuleInstance, [child, ...deeper]: readonly Config[]): boolean => {
      const children = child && module.cells.get(nodesOf(this.graph, child).expand!)?.outcome?.children;
      return children?.modules.every((inner) => isEmptyIn(inner, deeper)) ?? false;
    };
    const path: Config[] = [];
    for (let inner = config; inner.parent; inner = inner.parent) path.unshift(inner);
    return isEmptyIn(this.root, path);
  }

  /** `absent` only when the configuration surely has no such instance; undefined when that cannot be told. */
  async findModule(addr: ModuleAddr): Promise<ModuleInstance | 'absent' | undefined> {
    let module = this.root;
    for (const { name, key } of addr.steps) {
      const child = module.config.children.get(name);
      if (!child) return 'absent';
      const { children } = await this.outcome(nodesOf(this.graph, child).expand!, module);
      if (!children || children.modules[0]?.isPlaceholder) return undefined;
      const next = this.#modulesById.get(childModule(module.addr, name, key).id);
      if (!next) return 'absent';
      module = next;
    }
    return module;
  }

  /** The instance of a module that a stored address names. One that the configuration no longer has is made up. */
  async formerModule(addr: ModuleAddr, config: Config): Promise<ModuleInstance> {
    const found = await this.findModule(addr);
    if (typeof found === 'object') return found;
    const parent = await this.formerModule(moduleAddr(addr.steps.slice(0, -1)), config.parent!);
    const instance = formerInstance(addr.steps.at(-1)!.key);
    return entryOf(this.#formerModules, addr.id, () => ({ ...this.detachedModule(config, addr), parent, instance }));
  }

  /** Evaluates an expression from outside the configuration. `wrap` may lay names of its own over the module's. */
  async probe(
    expression: Expression,
    sink: Diagnostics,
    wrap?: { readonly roots: ReadonlySet<string>; scope(inner: Scope): Scope },
    module: ModuleInstance = this.root,
  ): Promise<Value | undefined> {
    const { graph } = this;
    const errors = sink.errorCount;
    const node = addNode(graph, module.config, 'expression', expression.range, { kind: 'probe' });
    new Binder(graph, node, sink, wrap?.roots).expressions([expression], { config: module.config });
    if (sink.errorCount > errors || (await this.inputs(node, module)) === 'failed') return undefined;
    return this.within({ module }, (scope, found) => evaluate(expression, wrap?.scope(scope) ?? scope, found), sink);
  }

  #attempt<T>(scope: ModuleScope, work: Work<T>, sink: Diagnostics): Awaitable<T | undefined> {
    const found = new Diagnostics();
    const result = work(scope, found);
    const outstanding = this.#providerFunctions.takeOutstanding();
    if (outstanding) return Promise.all(outstanding).then(() => this.#attempt(scope.rewound(), work, sink));
    if (found.list.length > 0) sink.addAll(found.list);
    return found.hasErrors ? undefined : result;
  }

  #cell(node: Node, module: ModuleInstance): Cell {
    const existing = module.cells.get(node);
    if (existing) return existing;
    const cell: Cell = {
      outcome: undefined,
      promise: this.#compute(node, module).then(
        (outcome) => (cell.outcome = outcome === FAILED && this.phase.keepsGoing ? UNKNOWN : outcome),
      ),
    };
    module.cells.set(node, cell);
    return cell;
  }

  #compute(node: Node, module: ModuleInstance): Promise<Outcome> {
    if (node.kind === 'resource') return this.phase.resource(node, module, this);
    return node.kind === 'view' ? this.#view(node, module) : this.#afterInputs(node, module);
  }

  async #afterInputs(node: Exclude<Node, { kind: 'resource' | 'view' }>, module: ModuleInstance): Promise<Outcome> {
    const status = await this.inputs(node, module);
    if (status === 'failed') return FAILED;
    if (node.kind === 'expand') return this.#expandModule(node, module, status);
    const value = await this.#value(node, module, status);
    return value ? { status, value } : FAILED;
  }

  #value(
    node: Exclude<Node, { kind: 'resource' | 'view' | 'expand' }>,
    module: ModuleInstance,
    status: Status,
  ): Awaitable<Value | undefined> {
    switch (node.kind) {
      case 'variable':
        return computeVariable(node, module, this);
      case 'validation':
        return computeValidation(node, module, this);
      case 'local': {
        const { expression } = node.local;
        return this.within({ module }, (scope, sink) =>
          reportOuterDeprecations(this.evaluateOnce(expression, node, module, scope, sink), expression.range, sink),
        );
      }
      case 'output':
        return computeOutput(node, module, this);
      case 'check':
        return computeCheck(node, module, this);
      case 'imports':
        return FINISHED.value;
      case 'provider':
      case 'import':
      case 'trigger':
      case 'probe':
        return (
          this.phase.visit?.(node, module, status, this).then((isDone) => (isDone ? FINISHED.value : undefined)) ??
          FINISHED.value
        );
    }
  }

  async #expandModule(node: NodeOf<'expand'>, parent: ModuleInstance, inputs: Status): Promise<Outcome> {
    const { call, child } = node;
    const { unknownExpansion } = this.phase;
    const allowUnknown = unknownExpansion !== 'error' || inputs === 'deferred';
    const expansion = await this.within({ module: parent }, (scope, sink) => expand(call, allowUnknown, scope, sink));
    if (!expansion) return FAILED;
    if (expansion.hasSecretKeys) this.phase.hideKeysOf?.(`module.${call.name}`);

    const isOpen = unknownExpansion === 'always' || !expansion.instances || parent.isPlaceholder;
    const make = (instance: Instance): ModuleInstance => {
      const addr = childModule(parent.addr, call.name, instance.key);
      const nodes = nodesOf(this.graph, child);
      const module = { addr, config: child, nodes, parent, instance, isPlaceholder: isOpen, cells: new Map() };
      const outputs = isOpen ? undefined : this.phase.moduleStandIn?.(addr);
      if (outputs) standIn(module, outputs);
      else if (!isOpen) this.#modulesById.set(addr.id, module);
      return module;
    };
    if (!isOpen)
      return { ...FINISHED, status: inputs, children: { expansion, modules: expansion.instances!.map(make) } };
    const { kind } = expansion;
    const children = {
      expansion: kind === 'single' ? expansion : { kind, instances: undefined },
      modules: [make(placeholderInstance(kind))],
    };
    return { ...FINISHED, status: unknownExpansion === 'defer' ? 'deferred' : inputs, children };
  }

  async #view(node: NodeOf<'view'>, parent: ModuleInstance): Promise<Outcome> {
    await Promise.resolve();
    const call = await this.outcome(nodesOf(this.graph, node.child).expand!, parent);
    if (!call.children) return FAILED;
    const inside = node.edges.filter(({ to }) => to.config === node.child);
    const cells = call.children.modules.flatMap((module) => inside.map(({ to }) => this.#cell(to, module)));
    let { status } = call;
    for (const cell of cells) status = worse(status, (cell.outcome ?? (await cell.promise)).status);
    return status === 'failed' ? FAILED : { status, value: viewValue(node, call.children, this.phase) };
  }
}

/** Settles the cells of a module instance ahead of time. An output that is not given is null. */
function standIn({ nodes, cells }: ModuleInstance, outputs: Value): void {
  for (const node of nodes.all) {
    // Whoever depends on the module still waits for its arguments.
    if (node.kind === 'variable') continue;
    const value = node.kind === 'output' ? outputs.get(node.output.name) : undefined;
    const outcome = value ? { ...FINISHED, value } : FINISHED;
    cells.set(node, { outcome, promise: Promise.resolve(outcome) });
  }
}

function statusThrough({ key }: Edge, { status, failedKeys }: Outcome): Status {
  return failedKeys && key !== undefined && !failedKeys.has(key) ? 'ok' : status;
}

// Which resource attributes a plan's changes read. Only their drift is shown, so every rule here is Terraform's, as observed.
import {
  childModule,
  instanceAddr,
  instanceKeyOf,
  ROOT_MODULE,
  type InstanceAddr,
  type ModuleAddr,
} from '../../../model/addrs/index.ts';
import { compareText, entryOf, memoise } from '../../../base/index.ts';
import type { Config, Resource } from '../../../model/config/index.ts';
import { nodesOf, type Node, type RefGraph, type ResourceNode } from '../../eval/index.ts';
import { traversalsOf, type Expression, type Traversal } from '../../../language/hcl/index.ts';
import type { OutputChange, RelevantAttribute } from '../../../model/plan/index.ts';
import { bodyTraversals, impliedType, layoutOf } from '../../../model/schema/index.ts';
import { formatPath, indexStep, stepKey, type Path, type PathStep, type Type } from '../../../language/values/index.ts';
import { selectForDestroy } from '../selection.ts';
import type { Draft } from './draft.ts';

/** A module as a reference names it. It need not exist: `module.a[*].id` names `module.a`, with no key. */
interface Place {
  readonly addr: ModuleAddr;
  readonly config: Config;
  readonly parent: Place | undefined;
  readonly followed: Set<readonly Traversal[]>;
}

/** The resource attributes that the changed blocks and outputs read, directly or through locals, variables, outputs and other resources' arguments. */
export function relevantAttributes(draft: Draft, outputs: readonly OutputChange[]): RelevantAttribute[] {
  const { graph, evaluator } = draft.walk;
  const search = new Search(graph);
  for (const addr of changedInstances(draft)) {
    const node = graph.resources.get(addr.blockId);
    if (node) search.add(search.placeOf(addr.module), argumentReads(node).get(undefined), node.resource);
  }
  for (const { name, action } of outputs) {
    if (action !== 'no-op') search.addValue(search.placeOf(ROOT_MODULE), nodesOf(graph, graph.root).outputs.get(name));
  }
  // The state holds no outputs of child modules, so each one that has a value counts as changed.
  for (const module of draft.options.mode === 'destroy' ? [] : evaluator.childModules()) {
    for (const node of module.nodes.outputs.values()) {
      const outcome = module.cells.get(node)?.outcome;
      if (outcome?.status === 'ok' && !outcome.value.isNull) search.addValue(search.placeOf(module.addr), node);
    }
  }
  return search.run();
}

/** A destroy also drops data sources, though it lists no change for them. */
function* changedInstances({ changes, prior, inputs, walk }: Draft): Iterable<InstanceAddr> {
  for (const { addr, action } of changes) if (action !== 'no-op') yield addr;
  if (inputs.options.mode !== 'destroy') return;
  const isDoomed = selectForDestroy(walk.graph, inputs.stored, inputs.options, inputs.dependenciesOf);
  for (const { addr } of prior.instances()) if (addr.resource.mode === 'data' && isDoomed(addr)) yield addr;
}

class Search {
  readonly #graph: RefGraph;
  readonly #places = new Map<string, Place>();
  readonly #queue: [Place, readonly Traversal[], Resource | undefined][] = [];
  readonly #found = new Map<string, RelevantAttribute>();

  constructor(graph: RefGraph) {
    this.#graph = graph;
    this.#places.set(ROOT_MODULE.id, { addr: ROOT_MODULE, config: graph.root, parent: undefined, followed: new Set() });
  }

  placeOf({ id, steps }: ModuleAddr): Place {
    const root = this.#places.get(ROOT_MODULE.id)!;
    return this.#places.get(id) ?? steps.reduce((parent, step) => this.#child(parent, step), root);
  }

  /** `owner` is the resource whose `count` and `each` the traversals see. */
  add(place: Place, traversals: readonly Traversal[] | undefined, owner?: Resource): void {
    if (!traversals?.length || place.followed.has(traversals)) return;
    place.followed.add(traversals);
    this.#queue.push([place, traversals, owner]);
  }

  /** Only what makes a value counts: not its conditions, nor `depends_on`. */
  addValue(place: Place, node: Node | undefined): void {
    if (node?.kind === 'local') this.#addExpression(place, node.local.expression);
    else if (node?.kind === 'output') this.#addExpression(place, node.output.value);
    else if (place.parent && (node?.kind === 'variable' || node?.kind === 'validation'))
      this.#addExpression(place.parent, place.config.call!.inputs.get(node.variable.name)?.expression);
  }

  run(): RelevantAttribute[] {
    for (const [place, traversals, owner] of this.#queue)
      for (const traversal of traversals) this.#follow(place, traversal, owner);
    return [...this.#found].sort(([a], [b]) => compareText(a, b)).map(([, attribute]) => attribute);
  }

  #child(parent: Place, { name, key }: ModuleAddr['steps'][number]): Place {
    const addr = childModule(parent.addr, name, key);
    const config = parent.config.children.get(name)!;
    return entryOf(this.#places, addr.id, () => ({ addr, config, parent, followed: new Set() }));
  }

  #addExpression(place: Place, expression: Expression | undefined): void {
    this.add(place, expression && expressionReads(expression));
  }

  #follow(place: Place, traversal: Traversal, owner: Resource | undefined): void {
    const binding = nodesOf(this.#graph, place.config).bindings.get(traversal);
    if (!binding) return;
    const { reference, node } = binding;
    if (reference.kind === 'count') this.#addExpression(place, owner?.count);
    else if (reference.kind === 'each') this.#addExpression(place, owner?.forEach);
    else if (reference.kind === 'module' && node) {
      const next = traversal.steps[reference.steps];
      const child = this.#child(place, {
        name: reference.name,
        key: next?.kind === 'index' ? instanceKeyOf(next) : undefined,
      });
      const { outputs } = nodesOf(this.#graph, child.config);
      const read = reference.output === undefined ? outputs.values() : [outputs.get(reference.output)];
      for (const output of read) this.addValue(child, output);
    } else if (reference.kind === 'resource' && node?.kind === 'resource' && node.schema) {
      const steps = traversal.steps.slice(reference.steps + (reference.key === undefined ? 0 : 1));
      const addr = instanceAddr(place.addr, node.resource.addr, reference.key);
      const path = typedPath(impliedType(node.schema.block), steps);
      this.#found.set(addr.id + formatPath(path), { addr, path });
      this.add(place, readsBehind(node, path), node.resource);
    } else this.addValue(place, node);
  }
}

/** As much of a path as the schema describes, with each key in the type that its collection takes. */
function typedPath(root: Type, steps: Path): Path {
  const path: PathStep[] = [];
  let type = root;
  for (const step of steps) {
    const member = memberOf(type, step);
    if (!member) break;
    path.push(member[0]);
    type = member[1];
  }
  return path;
}

function memberOf(type: Type, step: PathStep): [PathStep, Type] | undefined {
  const key = stepKey(step);
  if (key === undefined) return undefined;
  if (type.kind === 'map') return [indexStep(String(key)), type.element];
  const position = Number(key);
  if (type.kind === 'list') return Number.isInteger(position) ? [indexStep(position), type.element] : undefined;
  if (type.kind === 'tuple') return type.elements[position] && [indexStep(position), type.elements[position]];
  const attribute = type.kind === 'object' ? type.attributes.get(String(key)) : undefined;
  return attribute && [step, attribute];
}

/** What the argument that a path starts with reads. An empty path stands for every argument. */
function readsBehind(node: ResourceNode, [first, second]: Path): readonly Traversal[] | undefined {
  const name = first?.kind === 'attr' ? first.name : undefined;
  // A kind of nested block stands for every argument too, and one block of a list for none.
  const isBlock = name !== undefined && node.schema?.block.blocks.has(name);
  if (isBlock && second?.kind === 'index') return undefined;
  return argumentReads(node).get(isBlock && !second ? undefined : name);
}

const expressionReads = memoise((expression: Expression): readonly Traversal[] => traversalsOf(expression));

/** By the name of an argument or of a kind of block; `undefined` has the whole body's. */
const argumentReads = memoise(({ resource: { body }, schema }: ResourceNode) => {
  const found = new Map<string | undefined, readonly Traversal[]>();
  if (!schema) return found;
  const { attributes, blocks } = layoutOf(body, schema.block);
  found.set(undefined, bodyTraversals(body, schema.block));
  for (const [name, { expression }] of attributes) found.set(name, traversalsOf(expression));
  for (const [name, { schema: nested, written }] of blocks) {
    found.set(
      name,
      written.flatMap((block) => bodyTraversals(block.body, nested.block)),
    );
  }
  return found;
});

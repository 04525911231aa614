import { didYouMean, Diagnostics, entryOf } from '../../base/index.ts';
import type { Config, Repetition } from '../../model/config/index.ts';
import { traversalsOf, type Body, type Expression, type Traversal } from '../../language/hcl/index.ts';
import { bodyTraversals, checkTraversal, dynamicContents, type BlockSchema } from '../../model/schema/index.ts';
import { stepKey } from '../../language/values/index.ts';
import { checkBuiltinName } from './builtin-names.ts';
import { addNode, nodesOf, type Edge, type Node, type NodeOf, type RefGraph, type ResourceNode } from './graph.ts';
import { parseReference, type Reference } from './reference.ts';

/** Which names an expression may use. */
export interface Reach {
  readonly config: Config;
  /** The block whose `count` or `each` it sees. */
  readonly repetition?: Repetition | undefined;
  /** The schema of `self`, where there is a `self`. */
  readonly self?: BlockSchema | true | undefined;
  /** It is an action's configuration. Elsewhere `caller` is a resource type like any other. */
  readonly hasCaller?: boolean | undefined;
  /** It names blocks rather than reading values, as `replace_triggered_by` does. */
  readonly wholeBlocks?: boolean | undefined;
}

/** Ties the references in one node's expressions to the nodes that they name, and reports those that name nothing. */
export class Binder {
  readonly sink: Diagnostics;
  readonly #graph: RefGraph;
  readonly #node: Node;
  readonly #foreignRoots: ReadonlySet<string> | undefined;

  /** References that start with one of `foreignRoots` are somebody else's to resolve. */
  constructor(graph: RefGraph, node: Node, sink: Diagnostics, foreignRoots?: ReadonlySet<string>) {
    this.#foreignRoots = foreignRoots;
    this.#graph = graph;
    this.#node = node;
    this.sink = sink;
  }

  expressions(expressions: readonly (Expression | undefined)[], reach: Reach): void {
    for (const expression of expressions) {
      if (!expression) continue;
      this.traversals(traversalsOf(expression), reach);
    }
  }

  traversals(traversals: readonly Traversal[], reach: Reach): void {
    for (const traversal of traversals) this.#bind(traversal, reach, undefined);
  }

  /** One that adds the same edges, but keeps its diagnostics to itself. */
  aside(): Binder {
    return new Binder(this.#graph, this.#node, new Diagnostics(), this.#foreignRoots);
  }

  /** What is wrong inside a dynamic block's content is kept until that content is used. */
  body(body: Body, schema: BlockSchema, reach: Reach): void {
    const contents = dynamicContents(body, schema);
    const { contentFaults } = nodesOf(this.#graph, reach.config);
    const aside = this.aside();
    for (const traversal of bodyTraversals(body, schema)) {
      const content = contents.get(traversal);
      (content ? aside : this).#bind(traversal, reach, undefined);
      if (aside.sink.list.length > 0) entryOf(contentFaults, content!, () => []).push(...aside.sink.list.splice(0));
    }
  }

  dependsOn(traversals: readonly Traversal[], reach: Reach): void {
    for (const traversal of traversals) {
      const reference = this.#bind(traversal, { ...reach, wholeBlocks: true }, 'depends_on');
      if (!reference) continue;
      const rest = traversal.steps.slice(reference.steps);
      if (rest[0]?.kind === 'index' && (reference.kind === 'resource' || reference.kind === 'module')) rest.shift();
      if (reference.kind === 'module') rest.shift();
      if (rest.length === 0) continue;
      const detail = 'depends_on names whole objects, not their attributes. Remove the attribute from this reference.';
      this.sink.error('Invalid depends_on reference', detail, traversal.range);
    }
  }

  #bind(traversal: Traversal, reach: Reach, role: Edge['role']): Reference | undefined {
    if (this.#foreignRoots?.has(traversal.root)) return undefined;
    const isCaller = reach.hasCaller && traversal.root === 'caller';
    if (isCaller) this.#node.callerReference ??= traversal.range;
    const reference: Reference | undefined = isCaller
      ? { kind: 'caller', steps: 0 }
      : parseReference(traversal, this.sink);
    if (!reference) return undefined;
    const edge = this.#resolve(reference, traversal, reach, role);
    nodesOf(this.#graph, reach.config).bindings.set(traversal, { reference, node: edge?.to });
    if (!edge) return reference;
    if (edge.to === this.#node) this.#selfReference(traversal, reach, role);
    else this.#node.edges.push({ ...edge, traversal, role });
    return reference;
  }

  #resolve(reference: Reference, traversal: Traversal, reach: Reach, role: Edge['role']): Edge | undefined {
    const nodes = nodesOf(this.#graph, reach.config);
    switch (reference.kind) {
      case 'var': {
        const to = nodes.variables.get(reference.name);
        if (!to) return this.#undeclared('input variable', reference.name, nodes.variables.keys(), traversal, reach);
        if (to.kind === 'variable') return { to };
        return to === this.#node ? { to: to.unchecked } : { to, narrower: () => to.unchecked };
      }
      case 'local': {
        const to = nodes.locals.get(reference.name);
        return to ? { to } : this.#undeclared('local value', reference.name, nodes.locals.keys(), traversal, reach);
      }
      case 'module': {
        const { children, module } = reach.config;
        const child = children.get(reference.name);
        // A call that could not be loaded has been reported, and its value is unknown.
        if (!child && module.moduleCalls.has(reference.name)) return undefined;
        if (!child) return this.#undeclared('module', reference.name, module.moduleCalls.keys(), traversal, reach);
        const read = outputRead(child, traversal);
        const { output } = reference;
        // As in Terraform, only a plain reference to a declared output waits for less than the whole module.
        const isPlain = output !== undefined && child.module.outputs.has(output) && (output === read || role);
        if (isPlain) return { to: viewNode(this.#graph, child, output) };
        const narrower = read === undefined ? undefined : () => viewNode(this.#graph, child, read);
        return { to: viewNode(this.#graph, child, undefined), narrower };
      }
      case 'resource': {
        const { id, mode } = reference.resource;
        const to = nodes.resources.get(id);
        if (mode === 'action' && !reach.wholeBlocks) {
          return void this.sink.error(
            'Invalid reference',
            `${id} has no value. Name it in an action_trigger block.`,
            traversal.range,
          );
        }
        if (!to)
          return this.#undeclared(
            mode === 'action' ? 'action' : 'resource',
            id,
            nodes.resources.keys(),
            traversal,
            reach,
          );
        this.#checkResourceUse(to, reference.steps, traversal);
        return { to, key: reference.key };
      }
      default:
        checkBuiltinName(reference, traversal, reach, this.sink);
        return undefined;
    }
  }

  #undeclared(
    noun: string,
    name: string,
    declared: Iterable<string>,
    { range }: Traversal,
    { config }: Reach,
  ): undefined {
    const place = config.path === '' ? 'The root module' : `The module ${config.path} (${config.module.dir})`;
    const detail = `${place} declares no ${noun} "${name}".${didYouMean(name, declared)}`;
    this.sink.error(
      { code: 'reference-to-undeclared-object', summary: `Reference to undeclared ${noun}` },
      detail,
      range,
    );
    return undefined;
  }

  #checkResourceUse({ resource, schema }: ResourceNode, used: number, { steps, range }: Traversal): void {
    const { id, mode } = resource.addr;
    const node = this.#node;
    const ownCheck =
      node.kind === 'check' ? node.check.name : node.kind === 'resource' ? node.resource.check : undefined;
    if (resource.check !== undefined && resource.check !== ownCheck) {
      const detail = `${id} is declared inside check "${resource.check}", and only that block can read it.`;
      return this.sink.error('Reference to scoped resource', detail, range);
    }
    const next = steps[used];
    if (!next) return;
    const isRepeated = resource.count !== undefined || resource.forEach !== undefined;
    if (next.kind === 'index' && !isRepeated) {
      const detail = `${id} has neither count nor for_each, so it takes no key. Remove the part in square brackets.`;
      return this.sink.error('Unexpected resource instance key', detail, range);
    }
    if (next.kind === 'attr' && isRepeated) {
      const [argument, key] = resource.count ? ['count', 'count.index'] : ['for_each', 'each.key'];
      const detail = `${id} has ${argument}, so say which instance you mean, for example ${id}[${key}].${next.name}.`;
      return this.sink.error('Missing resource instance key', detail, range);
    }
    if (schema && mode !== 'list') checkTraversal(schema.block, steps.slice(isRepeated ? used + 1 : used), this.sink);
  }

  #selfReference({ range }: Traversal, reach: Reach, role: Edge['role']): void {
    const { id, kind } = this.#node;
    if (kind === 'local') {
      this.sink.error('Self-referencing local value', `${id} cannot be computed from itself.`, range);
    } else if (!reach.self && role === undefined) {
      this.#node.selfReference ??= range;
    }
  }
}

/** The one output that a reference reads. Dots and brackets are interchangeable, so only the call tells a key from a name. */
function outputRead({ call, module }: Config, { steps, followedBy }: Traversal): string | undefined {
  const isRepeated = call!.count !== undefined || call!.forEach !== undefined;
  const step = steps[isRepeated ? 2 : 1];
  if (step) return stepKey(step)?.toString();
  const isAfterKey = isRepeated && steps.length === 1 && followedBy !== undefined && module.outputs.has(followedBy);
  return isAfterKey ? followedBy : undefined;
}

/** The edges of a whole module's view are added once all its nodes exist. */
export function viewNode(graph: RefGraph, child: Config, output: string | undefined): NodeOf<'view'> {
  const { views, outputs, expand } = nodesOf(graph, child);
  return entryOf(views, output ?? '', () => {
    const id = output === undefined ? child.path : `${child.path}.${output}`;
    const view = addNode(graph, child.parent!, id, child.call!.range, { kind: 'view', child, output });
    view.edges.push({ to: expand! });
    const to = output === undefined ? undefined : outputs.get(output);
    if (to) view.edges.push({ to });
    return view;
  });
}

// How the results of a block's instances become the value that references to it see.
import { memoise } from '../../base/index.ts';
import { instanceAddr, type InstanceKey } from '../../model/addrs/index.ts';
import {
  gather,
  ignoresDeprecations,
  type Expansion,
  type Instance,
  type ModuleInstance,
  type Outcome,
  type ResourceNode,
} from '../eval/index.ts';
import { impliedType, nestedObjects, nestsOf, type BlockSchema } from '../../model/schema/index.ts';
import {
  attrStep,
  deprecatedMark,
  EPHEMERAL,
  indexStep,
  markPaths,
  Value,
  type Path,
} from '../../language/values/index.ts';
import type { Walk } from './walk.ts';

/** Undefined is a failure that has been reported. */
export type InstanceResult = Value | 'deferred' | undefined;

/** Works on each instance side by side. */
export async function eachInstance(
  walk: Walk,
  node: ResourceNode,
  module: ModuleInstance,
  expansion: Expansion,
  work: (instance: Instance) => Promise<InstanceResult> | InstanceResult,
): Promise<Outcome> {
  const instances = expansion.instances ?? [];
  walk.evaluator.checks.expect(node, idsOf(node, module, instances));
  const results =
    instances.length === 1
      ? [await work(instances[0]!)]
      : await Promise.all(instances.map((instance) => Promise.resolve(work(instance))));
  const failedKeys = new Set<InstanceKey>();
  const values = results.map((result, index) => {
    if (result === undefined) failedKeys.add(instances[index]!.key);
    return asReferenced(node, typeof result === 'object' ? result : unknownObject(node));
  });
  const value = gather(expansion, values);
  if (failedKeys.size > 0) return { status: 'failed', value, failedKeys };
  return { status: results.includes('deferred') ? 'deferred' : 'ok', value };
}

function* idsOf(node: ResourceNode, module: ModuleInstance, instances: readonly Instance[]): Iterable<string> {
  for (const { key } of instances) yield instanceAddr(module.addr, node.resource.addr, key).id;
}

/** An object whose attributes are all unknown, so that a misspelt one is still caught. */
export function unknownObject({ schema }: ResourceNode): Value {
  return unknownOf(schema!.block);
}

const unknownOf = memoise((block: BlockSchema): Value => {
  if (block.isOpen) return Value.DYNAMIC;
  const type = impliedType(block);
  if (type.kind !== 'object') return Value.unknown(type);
  return Value.object(Array.from(type.attributes, ([name, attribute]) => [name, Value.unknown(attribute)]));
});

/** Adds the marks that exist only in expressions. */
export function asReferenced(node: ResourceNode, value: Value): Value {
  const { block } = node.schema!;
  let marked = value;
  const isWatched = hasDeprecations(block) && !ignoresDeprecations(node.config);
  for (const [path, message] of isWatched ? deprecatedPaths(block, value, []) : []) {
    const origin = `${node.resource.addr.id}.${path.flatMap((step) => (step.kind === 'attr' ? step.name : [])).join('.')}`;
    marked = markPaths(marked, [path], deprecatedMark(message, origin));
  }
  if (block.deprecated && !ignoresDeprecations(node.config)) {
    const { id, type } = node.resource.addr;
    const message = block.deprecationMessage || `The provider has deprecated ${type}. See its documentation.`;
    marked = marked.withMarks([deprecatedMark(message, id)]);
  }
  return node.resource.addr.mode === 'ephemeral' ? marked.withMarks([EPHEMERAL]) : marked;
}

const hasDeprecations = memoise(
  (block: BlockSchema): boolean =>
    [...block.attributes.values()].some(({ deprecated }) => deprecated) ||
    [...nestsOf(block).values()].some((nest) => nest.block.deprecated === true || hasDeprecations(nest.block)),
);

function* deprecatedPaths(block: BlockSchema, value: Value, path: Path): Iterable<[Path, string]> {
  if (!value.isPresent) return;
  for (const [name, part] of value.entries()) {
    const { deprecated, deprecationMessage } = block.attributes.get(name) ?? block.blocks.get(name)?.block ?? {};
    if (deprecated)
      yield [
        [...path, attrStep(name)],
        deprecationMessage || `The provider has deprecated "${name}". See its documentation.`,
      ];
    const nest = nestsOf(block).get(name);
    if (deprecated || !nest || nest.nesting === 'set' || !hasDeprecations(nest.block)) continue;
    for (const [key, object] of nestedObjects(nest.nesting, part)) {
      yield* deprecatedPaths(nest.block, object, [
        ...path,
        attrStep(name),
        ...(key === undefined ? [] : [indexStep(key)]),
      ]);
    }
  }
}

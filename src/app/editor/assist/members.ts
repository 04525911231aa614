// What can follow the dots of a reference.
import { Diagnostics, SourceFile } from '../../../base/index.ts';
import { parseReference } from '../../../core/eval/index.ts';
import { parseExpression, type NativeBlock, type Traversal } from '../../../language/hcl/index.ts';
import { isSecret, type Type, type Value } from '../../../language/values/index.ts';
import { nestedBlockType } from '../../../model/schema/index.ts';
import type { Document } from './document.ts';
import { argument, type ArgumentShape, type Shape } from './shape.ts';
import { resourceShape, shapeOfType } from './shapes-at.ts';
import { repetitionOf } from './shown-values.ts';
import { valuesOf } from './values.ts';

/** The schema's entry for the last name in a reference to a resource. */
export function memberShapeOf(document: Document, traversal: Traversal): ArgumentShape | undefined {
  const reference = parseReference(traversal, new Diagnostics());
  if (reference?.kind !== 'resource') return undefined;
  const names = traversal.steps.slice(reference.steps).flatMap((step) => (step.kind === 'attr' ? step.name : []));
  const { mode, type } = reference.resource;
  const block = document.outlines.of(document.owner).get(reference.resource.id)?.[0]?.block;
  const header =
    block && 'attributes' in block.body
      ? (block as NativeBlock)
      : { type: mode === 'managed' ? 'resource' : mode, labels: [type] };
  const holder = descend(resourceShape(document, header), names.slice(0, -1));
  return holder && readable(holder).get(names.at(-1) ?? '');
}

/** In a reference, nested blocks are attributes too. */
export function readable({ attributes, blocks }: Shape): Map<string, ArgumentShape> {
  const nested = Array.from(
    blocks,
    ([name, one]) => [name, argument({ type: nestedBlockType(one), description: one.block.description })] as const,
  );
  return new Map([...attributes, ...nested]);
}

/** Collections are passed through, since their keys are not among the names. */
export function descend(from: Shape | undefined, [name, ...rest]: readonly string[]): Shape | undefined {
  if (!from || name === undefined) return from;
  const attribute = from.attributes.get(name);
  return descend(
    from.blocks.get(name)?.block ?? attribute?.nested ?? (attribute && shapeOfType(elementOf(attribute.type))),
    rest,
  );
}

function elementOf(type: Type): Type {
  return 'element' in type ? elementOf(type.element) : type;
}

/** The attributes or keys of what a reference gives. The keys of a secret are a part of it. */
export async function membersOfValue(
  { snapshot, owner }: Document,
  reference: string,
  top: NativeBlock | undefined,
): Promise<Map<string, ArgumentShape>> {
  const sink = new Diagnostics();
  const expression = parseExpression(new SourceFile('reference', reference), sink);
  const values = snapshot && !sink.hasErrors ? await valuesOf(snapshot)?.of(expression, owner, repetitionOf(top)) : [];
  return new Map((values ?? []).flatMap((value: Value) => (isSecret(value) ? [] : membersOf(value))));
}

function membersOf(value: Value): [string, ArgumentShape][] {
  if (value.isPresent && value.isMapping)
    return Array.from(value.entries(), ([name, { type }]) => [name, argument({ type })]);
  return [...(shapeOfType(value.type)?.attributes ?? [])];
}

import type { Range } from '../../../base/index.ts';
import type { Signature } from '../../../language/functions/index.ts';
import { childrenOf, type Attribute, type Expression, type NativeBlock } from '../../../language/hcl/index.ts';
import type { Value } from '../../../language/values/index.ts';
import type { Documentation } from '../../../model/schema/index.ts';
import { occurrenceAt } from '../names/navigation.ts';
import { occurrencesIn } from '../names/occurrences.ts';
import type { Occurrence } from '../names/reference-reader.ts';
import { argumentOf, plainText } from '../project/module-calls.ts';
import { covers } from '../project/parsed-file.ts';
import { blocksAround, type Document } from './document.ts';
import { memberShapeOf } from './members.ts';
import type { ArgumentShape } from './shape.ts';
import { inputOf, resourceShape, shapeAt } from './shapes-at.ts';
import { repetitionOf, valuesIn, valuesOfName } from './shown-values.ts';
import { signatureOf } from './signatures.ts';
import { valuesOf } from './values.ts';

export interface Hover {
  readonly range: Range;
  readonly name?: string;
  readonly about?: Documentation | undefined;
  readonly argument?: ArgumentShape | undefined;
  readonly signature?: Signature | undefined;
  /** The distinct values over all instances. */
  readonly values?: readonly Value[];
  readonly instanceCounts?: readonly (number | undefined)[] | undefined;
}

export async function hoverAt(document: Document, offset: number): Promise<Hover | undefined> {
  const { file, owner, outlines } = document;
  const blocks = blocksAround(file.native, offset);
  const block = blocks.at(-1);
  const attributes = [...((block?.body ?? file.native)?.attributes.values() ?? [])];
  const attribute = attributes.find(({ range }) => covers(range, offset));
  const name = occurrenceAt(occurrencesIn(file, owner, outlines), offset);
  if (attribute && !covers(attribute.nameRange, offset)) return inExpression(document, blocks, attribute, offset, name);
  if (name?.role === 'declaration') return ofName(document, name, true);
  if (attribute) {
    const argument = (await shapeAt(document, blocks))?.attributes.get(attribute.name);
    const values = await valuesIn(document, blocks, attribute, attribute.expression);
    return argument && { range: attribute.nameRange, name: attribute.name, about: argument, argument, values };
  }
  if (!block || !covers(block.range, offset)) return undefined;
  const about = await shapeAt(document, blocks);
  const instanceCounts = blocks.length === 1 ? await instanceCountsOf(document, block) : undefined;
  return about && { range: block.range, name: [block.type, ...block.labels].join(' '), about, instanceCounts };
}

export async function instanceCountsOf(
  { snapshot, owner, file }: Document,
  block: NativeBlock,
): Promise<Hover['instanceCounts']> {
  const repetition = file.kind === 'module' ? repetitionOf(block) : undefined;
  return repetition && snapshot && valuesOf(snapshot)?.instanceCounts(repetition, owner);
}

async function ofName(
  document: Document,
  { folder, id, range }: Occurrence,
  hasValue: boolean,
): Promise<Hover | undefined> {
  const declarations = document.outlines.of(folder).get(id);
  const block = declarations?.[0]?.block as NativeBlock | undefined;
  if (!declarations) return undefined;
  const isValue = !block || block.type === 'variable' || block.type === 'output';
  const values = isValue && hasValue ? await valuesOfName(document, folder, id) : [];
  if (block?.type === 'variable') {
    const argument = inputOf(declarations);
    return { range, name: id, about: argument, argument, values };
  }
  if (isValue)
    return {
      range,
      name: id,
      about: { description: plainText(block && argumentOf(block.body, 'description')) },
      values,
    };
  const isHere = folder === document.owner && 'attributes' in block.body;
  const instanceCounts = isHere ? await instanceCountsOf(document, block) : undefined;
  return { range, name: id, about: isHere ? resourceShape(document, block) : undefined, instanceCounts };
}

async function inExpression(
  document: Document,
  blocks: readonly NativeBlock[],
  attribute: Attribute,
  offset: number,
  name: Occurrence | undefined,
): Promise<Hover | undefined> {
  let expression = innermost(attribute.expression, offset);
  if (expression.kind === 'traversal') expression = upTo(expression, offset);
  const values = expression.kind === 'literal' ? [] : await valuesIn(document, blocks, attribute, expression);
  const named = name && (await ofName(document, name, false));
  const isBlock = named && !/^(var|local|output)\./.test(name.id);
  if (named) return isBlock ? named : { ...named, values };
  if (expression.kind === 'call' && covers(expression.nameRange, offset))
    return {
      range: expression.nameRange,
      name: expression.name,
      signature: signatureOf(document, expression.name),
      values,
    };
  const argument = expression.kind === 'traversal' ? memberShapeOf(document, expression.traversal) : undefined;
  return argument || values.length > 0 ? { range: expression.range, about: argument, argument, values } : undefined;
}

/** Text inside a template stands for the template, and a key for its object. */
function innermost(expression: Expression, offset: number): Expression {
  const child = childrenOf(expression).find(({ range }) => range.start <= offset && offset < range.end);
  const isOwnValue =
    child &&
    !['literal', 'bare-key'].includes(child.kind) &&
    !(expression.kind === 'splat' && child === expression.each);
  return isOwnValue ? innermost(child, offset) : expression;
}

/** In `var.a.b`, the place on `a` asks for `var.a`. */
function upTo(whole: Expression & { kind: 'traversal' }, offset: number): Expression {
  const { traversal } = whole;
  const least = ['data', 'ephemeral'].includes(traversal.root) ? 2 : 1;
  const steps = traversal.steps.filter(({ range }, at) => at < least || range.start <= offset);
  const range = { ...traversal.range, end: steps.at(-1)?.range.end ?? traversal.range.end };
  return { kind: 'traversal', range, traversal: { ...traversal, steps, range, followedBy: undefined } };
}

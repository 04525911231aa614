import { memoise } from '../../base/index.ts';
import type { Diagnostics, Range } from '../../base/index.ts';
import {
  childScope,
  evaluate,
  valueNotes,
  type Attribute,
  type Body,
  type Expression,
  type Scope,
} from '../../language/hcl/index.ts';
import {
  convert,
  friendlyName,
  listOf,
  objectOf,
  STRING,
  tryConvert,
  typesEqual,
  Value,
  ValueError,
  type Mark,
  type Type,
} from '../../language/values/index.ts';
import { checkCount, type CountedBlock } from './block-count.ts';
import { nestedType } from './build.ts';
import { blockCollection, emptyValue, impliedType, nestedBlockType } from './implied-type.ts';
import { layoutOf, type WrittenBlock, type WrittenBlocks } from './layout.ts';
import type { AttributeSchema, BlockSchema } from './model.ts';

/** Evaluates a body into an object of the block's type. Marks are kept. A part with an error is unknown. */
export function decodeBody(body: Body, block: BlockSchema, scope: Scope | undefined, sink: Diagnostics): Value {
  return decodeObject(body, block, { scope, sink, marks: [] });
}

interface Surroundings {
  readonly scope: Scope | undefined;
  readonly sink: Diagnostics;
  /** Those of the `for_each` of each dynamic block around. Every argument inside takes them on. */
  readonly marks: readonly Mark[];
}

function decodeObject(body: Body, block: BlockSchema, around: Surroundings): Value {
  const { scope, sink, marks } = around;
  const layout = layoutOf(body, block);
  sink.addAll(layout.diagnostics);
  for (const [name, nested] of requiredBlocks(block)) {
    if (!layout.blocks.has(name)) checkCount(name, nested, [], body.missingItemRange, sink);
  }
  const empty = emptyValue(block);
  if (layout.attributes.size === 0 && layout.blocks.size === 0) return empty;
  const entries = new Map(empty.entries());
  for (const [name, attribute] of layout.attributes) {
    entries.set(name, decodeAttribute(attribute, block.attributes.get(name)!, scope, sink).withMarks(marks));
  }
  for (const [name, blocks] of layout.blocks) {
    const value = decodeBlocks(name, blocks, around, body.missingItemRange);
    // An attribute whose dynamic blocks make nothing stays unset, which to a provider is not the same as empty.
    if (!blocks.isAttribute || !value.isKnown || value.length > 0) entries.set(name, value);
  }
  return Value.sortedObject(entries, impliedType(block));
}

const requiredBlocks = memoise((block: BlockSchema) => [...block.blocks].filter(([, { minItems }]) => minItems > 0));

function decodeAttribute(
  { name, expression }: Attribute,
  schema: AttributeSchema,
  scope: Scope | undefined,
  sink: Diagnostics,
): Value {
  const value = evaluate(expression, scope, sink);
  try {
    return convert(value, writtenType(schema));
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    sink.add({
      severity: 'error',
      summary: 'Incorrect attribute value type',
      detail: `Inappropriate value for attribute "${name}": ${error.describe()}.`,
      range: expression.range,
      values: scope && valueNotes(expression, scope),
    });
    return Value.unknown(schema.type);
  }
}

/** In a nested attribute, whatever is not required may be left out. */
export function writtenType(schema: AttributeSchema): Type {
  return schema.nested ? writtenNestedType(schema) : schema.type;
}

const writtenNestedType = memoise((schema: AttributeSchema): Type => {
  const attributes = [...schema.nested!.attributes];
  const optional = new Set(attributes.filter(([, { required }]) => !required).map(([name]) => name));
  const types = attributes.map(([name, attribute]): [string, Type] => [name, writtenType(attribute)]);
  return nestedType(schema.nested!, objectOf(types, optional));
});

interface DecodedBlock extends CountedBlock {
  readonly object: Value;
}

function decodeBlocks(
  name: string,
  { schema, isAttribute, written }: WrittenBlocks,
  around: Surroundings,
  missingItemRange: Range,
): Value {
  const { scope, sink } = around;
  const decoded: DecodedBlock[] = [];
  let unknownMarks: Mark[] | undefined;
  for (const block of written) {
    const { body, range, label, dynamic } = block;
    if (!dynamic) {
      decoded.push({ object: decodeObject(body, schema.block, around), label, range });
      continue;
    }
    const collection = evaluateForEach(dynamic.forEach, scope, sink);
    if (collection.isKnown && expand(block, schema.block, collection, around, decoded)) continue;
    if (!collection.isKnown) checkStructure(body, schema.block, sink);
    // To the legacy SDK a wholly unknown attribute means "keep what is there", and the plan would miss the change.
    if (isAttribute)
      decoded.push({ object: placeholder(body, schema.block).withMarks(collection.marks), label, range });
    else unknownMarks = [...(unknownMarks ?? []), ...collection.marks];
  }
  if (unknownMarks) {
    const marks = [...unknownMarks, ...decoded.flatMap(({ object }) => object.deepMarks())];
    return Value.unknown(nestedBlockType(schema)).withMarks(marks);
  }
  checkCount(name, schema, decoded, missingItemRange, sink);
  const objects = decoded.map(({ object }) => object);
  if (schema.nesting === 'set' && objects.some(({ type }) => !typesEqual(type, objects[0]!.type))) {
    const detail = 'An argument must have the same type in each of these blocks.';
    sink.error(
      { code: 'unconsistent-argument-types-in-blocks', summary: `Unconsistent argument types in ${name} blocks` },
      detail,
      decoded[0]!.range,
    );
    return Value.unknown(nestedBlockType(schema));
  }
  return blockCollection(schema, objects, schema.nesting === 'map' ? decoded.map(({ label }) => label ?? '') : []);
}

const ITERABLE: ReadonlySet<Type['kind']> = new Set(['list', 'set', 'tuple', 'map', 'object', 'dynamic']);

function evaluateForEach(expression: Expression, scope: Scope | undefined, sink: Diagnostics): Value {
  const value = evaluate(expression, scope, sink);
  if (!value.isNull && ITERABLE.has(value.kind)) return value;
  sink.add({
    severity: 'error',
    summary: 'Invalid dynamic for_each value',
    detail: value.isNull
      ? 'The for_each value is null. Use [] to make no blocks.'
      : `The for_each value is a ${friendlyName(value.type)}, but must be a list, a set or a map.`,
    range: expression.range,
    values: scope && valueNotes(expression, scope),
  });
  return Value.DYNAMIC;
}

/** Adds a block for each element. False when a label or the content is not usable. */
function expand(
  { body, range, dynamic }: WrittenBlock,
  schema: BlockSchema,
  collection: Value,
  { scope, sink, marks: outerMarks }: Surroundings,
  decoded: DecodedBlock[],
): boolean {
  const marks = [...outerMarks, ...collection.marks];
  const faults = (collection.length > 0 && scope?.faultsIn?.(body)) || [];
  sink.addAll(faults);
  if (faults.some(({ severity }) => severity === 'error')) return false;
  for (const [key, value] of keyedElements(collection)) {
    const iterator = Value.object([
      ['key', key],
      ['value', value],
    ]).withMarks(collection.marks);
    const inner = childScope(scope, new Map([[dynamic!.iterator, iterator]]));
    const label = dynamic!.labels && evaluateLabel(dynamic!.labels, inner, sink);
    if (dynamic!.labels && label === undefined) return false;
    decoded.push({ object: decodeObject(body, schema, { scope: inner, sink, marks }), label, range });
  }
  return true;
}

function keyedElements(collection: Value): (readonly [Value, Value])[] {
  if (collection.kind === 'map' || collection.kind === 'object') {
    return [...collection.entries()].map(([key, value]) => [Value.string(key), value]);
  }
  return collection.items().map((item, index) => [collection.kind === 'set' ? item : Value.number(index), item]);
}

function evaluateLabel(expression: Expression, scope: Scope, sink: Diagnostics): string | undefined {
  const labels = tryConvert(evaluate(expression, scope, sink), listOf(STRING));
  if (labels && !labels.isWhollyKnown) return undefined;
  const label = labels && !labels.isNull && labels.length === 1 ? labels.items()[0] : undefined;
  if (label && !label.isNull && !labels!.containsMark('sensitive') && !labels!.containsMark('ephemeral')) {
    return label.asString();
  }
  const detail = 'The labels must be a list of one string that is neither null, sensitive nor ephemeral.';
  sink.error('Invalid dynamic block label', detail, expression.range);
  return undefined;
}

/** Stands for any number of blocks: every argument that is written is unknown. */
function placeholder(body: Body, block: BlockSchema): Value {
  const { attributes, blocks } = layoutOf(body, block);
  const entries = new Map(emptyValue(block).entries());
  for (const name of attributes.keys()) entries.set(name, Value.unknown(block.attributes.get(name)!.type));
  for (const [name, { schema, written }] of blocks) {
    entries.set(
      name,
      blockCollection(
        schema,
        written.map((nested) => placeholder(nested.body, schema.block)),
      ),
    );
  }
  return Value.sortedObject(entries);
}

/** For content that cannot be evaluated yet. */
function checkStructure(body: Body, block: BlockSchema, sink: Diagnostics): void {
  const { diagnostics, blocks } = layoutOf(body, block);
  sink.addAll(diagnostics);
  for (const { schema, written } of blocks.values()) {
    for (const nested of written) checkStructure(nested.body, schema.block, sink);
  }
}

// Finds the text that gives one part of a value.
import { Diagnostics } from '../../../base/index.ts';
import type { Repetition } from '../../../model/config/index.ts';
import type { ModuleInstance, Place } from '../../eval/index.ts';
import { asKeyword, childrenOf, evaluate, type Body, type Expression } from '../../../language/hcl/index.ts';
import { bodyExpressions, isSingle, layoutOf, type BlockSchema } from '../../../model/schema/index.ts';
import { containsSecret } from '../../../language/values/index.ts';
import type { Keys } from './keys.ts';

/** An expression, and the part of its value that is meant. */
export type Written = readonly [Expression, Keys];

/** Where an expression stands. `block` is the one whose `each` it sees. */
export interface Standpoint extends Place {
  readonly block?: Repetition | undefined;
}

/** Where a module's inputs stand. */
export function callerOf({ parent, instance, config }: ModuleInstance): Standpoint {
  return { module: parent!, instance, block: config.call };
}

/** What gives `each.value`, unless that is another name, or only the key again. */
export function eachValue(
  reference: { kind: string; name?: string },
  keys: Keys,
  { block, instance }: Standpoint,
): Written | undefined {
  const isElement =
    reference.kind === 'each' && reference.name === 'value' && instance?.eachValue !== instance?.keyValue;
  // The key would be shown in the name of whatever holds the element.
  const key = instance?.keyValue && containsSecret(instance.keyValue) ? undefined : instance?.key;
  return isElement && block?.forEach ? [block.forEach, [key, ...keys]] : undefined;
}

/** None if the configuration does not set it. */
export function writtenAt(body: Body, block: BlockSchema, [name, ...rest]: Keys): Written[] {
  const layout = layoutOf(body, block);
  const attribute = layout.attributes.get(String(name));
  if (attribute) return [[attribute.expression, rest]];
  const blocks = layout.blocks.get(String(name));
  if (!blocks) return [];
  const { schema, written } = blocks;
  const inner = isSingle(schema.nesting) ? rest : rest.slice(1);
  const isPlain = written.every(({ dynamic }) => !dynamic);
  const one = isPlain && schema.nesting === 'list' && typeof rest[0] === 'number' ? written[rest[0]] : undefined;
  return (one ? [one] : written).flatMap(({ body: nested, dynamic }): Written[] => [
    ...(dynamic ? [[dynamic.forEach, []] as const] : []),
    ...(inner.length > 0
      ? writtenAt(nested, schema.block, inner)
      : bodyExpressions(nested, schema.block).map((each) => [each, []] as const)),
  ]);
}

/** Looks inside brackets, and inside objects and tuples that are written out. Undefined if there is no such part. */
export function narrowed([expression, keys]: Written): Written | undefined {
  const inside = unwrapped(expression);
  if (inside !== expression) return narrowed([inside, keys]);
  const [key, ...rest] = keys;
  if (key === undefined) return [expression, keys];
  if (expression.kind === 'tuple' || expression.kind === 'json-array') {
    const item = expression.items[Number(key)];
    return item && narrowed([item, rest]);
  }
  const members = writtenMembers(expression);
  if (!members) return [expression, keys];
  const member = members.get(String(key));
  return member && narrowed([member, rest]);
}

/** The object or tuple in which `narrowed` found no such part. */
export function lackingPart([expression, keys]: Written): Expression {
  const outer: Written = [expression, keys.slice(0, -1)];
  return narrowed(outer)?.[0] ?? lackingPart(outer);
}

/** Of an object whose keys are all literal. */
export function writtenMembers(expression: Expression): Map<string, Expression> | undefined {
  if (expression.kind !== 'object' && expression.kind !== 'json-object') return undefined;
  const members = new Map<string, Expression>();
  for (const item of expression.items) {
    const key = unwrapped(item.key);
    const literal = key.kind === 'literal' ? evaluate(key, undefined, new Diagnostics()) : undefined;
    const name = key.kind === 'bare-key' ? asKeyword(key) : literal?.kind === 'string' ? literal.asString() : undefined;
    if (name === undefined) return undefined;
    members.set(name, item.value);
  }
  return members;
}

function unwrapped(expression: Expression): Expression {
  const isWrapper = ['parentheses', 'template-wrap', 'json-string'].includes(expression.kind);
  return (isWrapper ? childrenOf(expression)[0] : undefined) ?? expression;
}

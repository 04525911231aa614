import { memoise } from '../../base/index.ts';
import { DYNAMIC, hasDynamic, listOf, mapOf, objectOf, setOf, Value, type Type } from '../../language/values/index.ts';
import type { BlockSchema, NestedBlockSchema } from './model.ts';

/** The type of the object that a block decodes to. */
export const impliedType: (block: BlockSchema) => Type = memoise((block) =>
  objectOf([
    ...[...block.attributes].map(([name, { type }]): [string, Type] => [name, type]),
    ...[...block.blocks].map(([name, nested]): [string, Type] => [name, nestedBlockType(nested)]),
  ]),
);

/** Blocks that hold dynamic attributes may differ in type, so they form a tuple or an object instead. */
export const nestedBlockType: (nested: NestedBlockSchema) => Type = memoise(({ nesting, block }) => {
  const object = impliedType(block);
  if (nesting === 'single' || nesting === 'group') return object;
  if (nesting === 'set') return setOf(object);
  if (hasDynamic(object)) return DYNAMIC;
  return nesting === 'list' ? listOf(object) : mapOf(object);
});

/** What an empty block decodes to. */
export const emptyValue: (block: BlockSchema) => Value = memoise((block) =>
  Value.object([
    ...[...block.attributes].map(([name, { type }]): [string, Value] => [name, Value.null(type)]),
    ...[...block.blocks].map(([name, nested]): [string, Value] => [name, blockCollection(nested, [])]),
  ]),
);

/** The value of all the blocks of one type. `keys` are the labels of map blocks. */
export function blockCollection(
  nested: NestedBlockSchema,
  objects: readonly Value[],
  keys: readonly string[] = [],
): Value {
  if (nested.block.computed && objects.length === 0) return Value.null(nestedBlockType(nested));
  const element = impliedType(nested.block);
  switch (nested.nesting) {
    case 'single':
      return objects[0] ?? Value.null(element);
    case 'group':
      return objects[0] ?? emptyValue(nested.block);
    case 'set':
      return Value.set(objects[0]?.type ?? element, objects);
    case 'list':
      return nestedBlockType(nested).kind === 'dynamic' ? Value.tuple(objects) : Value.list(element, objects);
    case 'map': {
      const entries = objects.map((object, index): [string, Value] => [keys[index]!, object]);
      return nestedBlockType(nested).kind === 'dynamic' ? Value.object(entries) : Value.map(element, entries);
    }
  }
}

import { memoise } from '../../base/index.ts';
import { hasDynamic, Value, type Type } from '../../language/values/index.ts';
import type { BlockSchema, Nesting } from './model.ts';

/** A nested block or a nested attribute: both hold objects that have a schema of their own. */
export interface Nest {
  readonly nesting: Nesting;
  readonly block: BlockSchema;
}

export const nestsOf: (block: BlockSchema) => ReadonlyMap<string, Nest> = memoise((block) => {
  const nests = new Map<string, Nest>(block.blocks);
  for (const [name, { nested }] of block.attributes) {
    if (nested) nests.set(name, { nesting: nested.nesting, block: nested });
  }
  return nests;
});

export function isSingle(nesting: Nesting): boolean {
  return nesting === 'single' || nesting === 'group';
}

/** An index for list and set elements, a label for map elements, and nothing for a single object. */
export type ObjectKey = number | string | undefined;

export function nestedObjects(nesting: Nesting, value: Value): Iterable<readonly [ObjectKey, Value]> {
  if (!value.isPresent) return [];
  if (isSingle(nesting)) return [[undefined, value]];
  return nesting === 'map' ? value.entries() : value.items().entries();
}

/** The object under a key that `nestedObjects` gave for another value of the same schema. */
export function nestedObjectAt(value: Value, key: ObjectKey): Value | undefined {
  if (!value.isPresent) return undefined;
  if (key === undefined) return value;
  return typeof key === 'number' ? value.items()[key] : value.get(key);
}

/** Rebuilds a nest with each object replaced. Gives the same value when none changes. */
export function mapNestedObjects(
  nesting: Nesting,
  value: Value,
  change: (object: Value, key: ObjectKey) => Value,
): Value {
  if (!value.isPresent) return value;
  if (isSingle(nesting)) return change(value, undefined);
  const before = [...nestedObjects(nesting, value)];
  const after = before.map(([key, object]) => change(object, key));
  if (after.every((object, index) => object === before[index]![1])) return value;
  const entries = (): [string, Value][] => after.map((object, index) => [String(before[index]![0]), object]);
  if (value.kind === 'tuple') return Value.tuple(after).withMarks(value.marks);
  if (value.kind === 'object') return Value.object(entries()).withMarks(value.marks);
  const element = elementType(value.type, after);
  if (value.kind === 'map') return Value.map(element, entries()).withMarks(value.marks);
  return (value.kind === 'set' ? Value.set(element, after) : Value.list(element, after)).withMarks(value.marks);
}

function elementType(collection: Type, objects: readonly Value[]): Type {
  return 'element' in collection && !hasDynamic(collection.element) ? collection.element : objects[0]!.type;
}

/** Rebuilds an object with each attribute replaced. Gives the same value when none changes. */
export function mapAttributes(object: Value, change: (value: Value, name: string) => Value): Value {
  if (!object.isPresent) return object;
  let changed: Map<string, Value> | undefined;
  object.entries().forEach((value, name) => {
    const result = change(value, name);
    if (result !== value) (changed ??= new Map(object.entries())).set(name, result);
  });
  return changed ? Value.sortedObject(changed).withMarks(object.marks) : object;
}

export function keyText(key: ObjectKey): string {
  return key === undefined ? '' : `[${JSON.stringify(key)}]`;
}

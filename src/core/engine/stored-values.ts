// Values for resources that a walk does not plan: they are what the state says.
import { compareKeys, instanceAddr } from '../../model/addrs/index.ts';
import { groupBy } from '../../base/index.ts';
import { gather, repetitionKind, storedInstance, type ModuleInstance, type ResourceNode } from '../eval/index.ts';
import type { State, StoredInstance, StoredObject } from '../../model/state/index.ts';
import { ValueError, Value } from '../../language/values/index.ts';
import { asReferenced, unknownObject } from './block-value.ts';
import { decodeObject } from './objects.ts';

export type InstancesByResource = ReadonlyMap<string, readonly StoredInstance[]>;

export function byResource(state: State): InstancesByResource {
  return groupBy(state.instances(), ({ addr }) => addr.resourceId);
}

/** Unknown if there is no object, or if it would need an upgrade to be read. */
export function storedValue(node: ResourceNode, stored: StoredObject | undefined): Value {
  if (typeof stored?.attributes !== 'string' || stored.schemaVersion !== node.schema!.version)
    return unknownObject(node);
  try {
    return decodeObject(stored, node.schema!).state;
  } catch (error) {
    if (error instanceof ValueError) return unknownObject(node);
    throw error;
  }
}

/**
 * A whole block from its stored instances, without evaluating its `count` or `for_each`. With no instance it is unknown,
 * unless it is repeated and the state `isComplete`.
 */
export function storedBlockValue(
  node: ResourceNode,
  module: ModuleInstance,
  stored: InstancesByResource,
  { isComplete = false } = {},
): Value {
  const kind = repetitionKind(node.resource);
  const keyType = kind === 'count' ? 'number' : kind === 'for_each' ? 'string' : 'undefined';
  const { resourceId } = instanceAddr(module.addr, node.resource.addr, undefined);
  const found = (stored.get(resourceId) ?? []).filter(({ addr, current }) => current && typeof addr.key === keyType);
  if (!node.schema || (found.length === 0 && !(isComplete && keyType !== 'undefined'))) return Value.DYNAMIC;
  const objects = new Map(found.map(({ addr, current }) => [addr.key, current]));
  const last = [...objects.keys()].sort(compareKeys).at(-1);
  const keys = typeof last === 'number' ? Array.from({ length: last + 1 }, (_, index) => index) : [...objects.keys()];
  const values = keys.map((key) => asReferenced(node, storedValue(node, objects.get(key))));
  return gather({ kind, instances: keys.map(storedInstance) }, values);
}

// Objects as values, and as the state holds them.
import { assert } from '../../base/index.ts';
import { hidePassedSecrets, type RemoteObject } from '../../model/provider/index.ts';
import { impliedType, sensitivePaths, type BlockSchema, type ResourceSchema } from '../../model/schema/index.ts';
import type { StoredObject } from '../../model/state/index.ts';
import {
  equals,
  formatPath,
  HIDDEN,
  identical,
  jsonText,
  markedPaths,
  markPaths,
  parseCompactJson,
  SENSITIVE,
  valueFromJson,
  type Value,
} from '../../language/values/index.ts';

/** A remote object at its current schema version. Its `state` carries the sensitive marks. */
export interface LiveObject extends RemoteObject {
  readonly tainted: boolean;
}

export type Bookkeeping = Pick<StoredObject, 'dependencies' | 'createBeforeDestroy' | 'skipDestroy' | 'otherFields'>;
export const NO_BOOKKEEPING: Bookkeeping = { dependencies: [], createBeforeDestroy: false };

type SecretPaths = Pick<StoredObject, 'sensitivePaths' | 'hiddenPaths'> & Partial<Pick<StoredObject, 'private'>>;

export function secretPaths(value: Value): SecretPaths {
  return { sensitivePaths: markedPaths(value, 'sensitive'), hiddenPaths: markedPaths(value, 'hidden') };
}

/** Marks the given paths, those that the schema calls sensitive, and the copies that the object holds of them. */
export function markSecrets(value: Value, block: BlockSchema, given: SecretPaths = { sensitivePaths: [] }): Value {
  const sensitive = markPaths(
    markPaths(value, given.sensitivePaths, SENSITIVE),
    sensitivePaths(block, value),
    SENSITIVE,
  );
  return hidePassedSecrets(block, markPaths(sensitive, given.hiddenPaths ?? [], HIDDEN), given.private);
}

export function encodeObject(object: LiveObject, schema: ResourceSchema, kept: Bookkeeping): StoredObject {
  const { state, identity } = object;
  assert(!state.containsMark('ephemeral'), 'an ephemeral value reached the state');
  const identityType = schema.identity && impliedType(schema.identity.block);
  return {
    tainted: object.tainted,
    schemaVersion: schema.version,
    attributes: jsonText(state, impliedType(schema.block)),
    sensitivePaths: markedPaths(state, 'sensitive'),
    hiddenPaths: state.containsMark('hidden') ? markedPaths(state, 'hidden') : undefined,
    private: object.private,
    identity: identity && identityType && jsonText(identity, identityType),
    identitySchemaVersion: schema.identity?.version ?? 0,
    dependencies: kept.dependencies,
    createBeforeDestroy: kept.createBeforeDestroy,
    skipDestroy: kept.skipDestroy,
    otherFields: kept.otherFields,
  };
}

/** For an object that is at the schema's version already. Throws `ValueError` if it does not fit. */
export function decodeObject(stored: StoredObject, schema: ResourceSchema): LiveObject {
  assert(typeof stored.attributes === 'string', 'a flat object was not upgraded');
  const value = valueFromJson(parseCompactJson(stored.attributes), impliedType(schema.block));
  return {
    state: markSecrets(value, schema.block, stored),
    private: stored.private,
    identity: decodeIdentity(stored, schema),
    tainted: stored.tainted,
  };
}

/** Undefined unless one is stored at the schema's version. Throws `ValueError` if it does not fit. */
export function decodeIdentity(stored: StoredObject, { identity }: ResourceSchema): Value | undefined {
  if (stored.identity === undefined || stored.identitySchemaVersion !== identity?.version) return undefined;
  return valueFromJson(parseCompactJson(stored.identity), impliedType(identity.block));
}

/** Surely equal: anything unknown might differ. Marks are ignored. */
export function sameValue(a: Value, b: Value): boolean {
  if (!a.isWhollyKnown || !b.isWhollyKnown) return false;
  return identical(a, b) || equals(a, b).asBool();
}

export function sameSensitivity(a: Value, b: Value): boolean {
  if (!a.containsMark('sensitive') && !b.containsMark('sensitive')) return true;
  const describe = (value: Value): string => JSON.stringify(markedPaths(value, 'sensitive').map(formatPath));
  return describe(a) === describe(b);
}

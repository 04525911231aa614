// Carries the hidden mark to what has none of its own, because it comes from a state or from a provider.
import { Diagnostics, type Awaitable } from '../../base/index.ts';
import { inputValues, type Place, type ResourceNode } from '../eval/index.ts';
import { hidePassedSecrets } from '../../model/provider/index.ts';
import { decodeBody } from '../../model/schema/index.ts';
import {
  HIDDEN,
  mapMembers,
  markedPaths,
  markPaths,
  valueAtPath,
  type Path,
  type Value,
} from '../../language/values/index.ts';
import type { Walk } from './walk.ts';

/** Hides in `value` what is hidden in another version of it. Items of a list may have shifted, so then all are hidden. */
export function hideLike(value: Value, other: Value): Value {
  const fitted = (path: Path): Path => {
    const lengthAt = (root: Value, depth: number): number | undefined => {
      const part = valueAtPath(root, path.slice(0, depth));
      return part?.isPresent && part.isSequence ? part.length : undefined;
    };
    const end = path.findIndex(
      (_, depth) =>
        lengthAt(value, depth) !== lengthAt(other, depth) || !valueAtPath(value, path.slice(0, depth))?.isKnown,
    );
    return end > 0 || (end === 0 && value.isPresent) ? path.slice(0, end) : path;
  };
  return value.isPresent ? markPaths(value, markedPaths(other, 'hidden').map(fitted), HIDDEN) : value;
}

/** What becomes unknown may be as secret as it was. Its mark hides the old values that were made from it. */
export function hideUnknownLike(value: Value, old: Value | undefined): Value {
  if (!old?.containsMark('hidden') || value.isWhollyKnown) return value;
  const unknownPart = (path: Path): Path[] => {
    const last = path.findIndex((_, at) => valueAtPath(value, path.slice(0, at + 1))?.isKnown === false);
    return last < 0 ? [] : [path.slice(0, last + 1)];
  };
  return markPaths(value, markedPaths(old, 'hidden').flatMap(unknownPart), HIDDEN);
}

/** For a stored object that is not planned: hides what its arguments would hide. The block's inputs must be ready. */
export async function hideLikeArguments(walk: Walk, node: ResourceNode, place: Place, object: Value): Promise<Value> {
  const inputs = [...inputValues(node, place.module), place.instance?.eachValue];
  if (!inputs.some((input) => input?.containsMark('hidden'))) return object;
  const config = await quietConfig(walk, node, place);
  return config ? hidePassedSecrets(node.schema!.block, hideLike(object, config)) : object;
}

/** A block's arguments, for their marks alone: their errors concern nobody. */
export function quietConfig(walk: Walk, node: ResourceNode, place: Place): Awaitable<Value | undefined> {
  return walk.evaluator.within(place, (scope) =>
    decodeBody(node.resource.body, node.schema!.block, scope, new Diagnostics()),
  );
}

/** A provider copies an import's id, or its parts, into the object. */
export function hideImportId(value: Value, id: string): Value {
  if (value.kind !== 'string' || !value.isPresent) return mapMembers(value, (member) => hideImportId(member, id));
  const text = value.asString();
  return text !== '' && (text.includes(id) || id.includes(text)) ? value.withMarks([HIDDEN]) : value;
}

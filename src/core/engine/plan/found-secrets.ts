// A plan searches what it gets from the state or a provider for the texts of stored secrets. A secret may be a common word,
// and such a word does not count in a block whose own arguments show it: there it stands by chance, or on purpose.
import { HIDDEN, markedPaths, markPaths, valueAtPath, type Path, type Value } from '../../../language/values/index.ts';
import type { LiveObject } from '../objects.ts';
import { SecretSearch } from '../secret-search.ts';
import type { Subject } from '../site.ts';
import type { Draft } from './draft.ts';

/** A provider may give back a secret that no mark leads to, as when a data source reads what a resource wrote. */
export function hideFoundSecrets({ search }: Draft, value: Value, config?: Value): Value {
  return search.hasSources ? search.hide(value, config && search.commonIn(config)) : value;
}

/** A stored object is searched before its arguments are known. This shows again what they explain. */
export function showPlainTexts(
  { search, secretIds }: Draft,
  { addr }: Subject,
  object: LiveObject,
  config: Value,
): LiveObject {
  const { state } = object;
  if (!state.containsMark('hidden') || secretIds.has(addr.id)) return object;
  const plain = search.commonIn(config);
  if (plain.size === 0) return object;
  const isExplained = (path: Path): boolean => {
    const found = [...search.foundIn(valueAtPath(state, path)!.unmarkedDeep())];
    return found.length > 0 && found.every((text) => plain.has(text));
  };
  const kept = markedPaths(state, 'hidden').filter((path) => !isExplained(path));
  return { ...object, state: markPaths(state.withoutMarkDeep('hidden'), kept, HIDDEN) };
}

/** Whether each secret in the new values has a mark. One that only the refresh has brought to light was not searched for from the start. */
export function hasTracedSecrets({ walk, options, inputs, prior }: Draft): boolean {
  if (options.mode !== 'normal' || inputs.selection.isPartial) return false;
  const { schemas } = walk.context;
  const now = new SecretSearch(prior, schemas);
  return !now.hasSources || new SecretSearch(inputs.stored, schemas).knowsAllOf(now);
}

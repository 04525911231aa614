// A plan searches what it gets from the state or a provider for the texts of stored secrets. A secret may be a common word,
// and such a word does not count in an object that explains it: there it stands by chance, or on purpose.
import {
  HIDDEN,
  markedPaths,
  markPaths,
  valueAtPath,
  Value,
  type Path,
  type Type,
} from '../../../language/values/index.ts';
import type { OutputChange, ResourceChange } from '../../../model/plan/index.ts';
import { hidePassedSecrets, SecretTexts } from '../../../model/provider/index.ts';
import { impliedType } from '../../../model/schema/index.ts';
import { hideLike, quietConfig } from '../hidden.ts';
import type { LiveObject } from '../objects.ts';
import type { Site, Subject } from '../site.ts';
import type { Draft } from './draft.ts';

/** A provider may give back a secret that no mark leads to, as when a data source reads what a resource wrote. */
export function hideFoundSecrets(
  draft: Draft,
  { addr, schema }: Subject,
  object: Value,
  config: Value | undefined,
): Value {
  draft.search.addPassed(addr, object);
  const type = impliedType(schema.block);
  const value = draft.search.hideUnexplained(object, type, config);
  draft.searched?.push({ addr, value, type, config });
  return value;
}

/** A stored object is searched before its arguments are known. This shows again what they explain. */
export function showPlainTexts(
  { search, secretIds }: Draft,
  { addr, schema }: Subject,
  object: LiveObject,
  config: Value,
): LiveObject {
  const { state } = object;
  if (!state.containsMark('hidden') || secretIds.has(addr.id)) return object;
  const plain = search.explainedIn(state, impliedType(schema.block), config);
  if (plain.size === 0) return object;
  const isExplained = (path: Path): boolean => {
    const found = [...search.foundIn(valueAtPath(state, path)!.unmarkedDeep())];
    return found.length > 0 && found.every((text) => plain.has(text));
  };
  const kept = markedPaths(state, 'hidden').filter((path) => !isExplained(path));
  return { ...object, state: markPaths(state.withoutMarkDeep('hidden'), kept, HIDDEN) };
}

/** An object that an earlier round has settled is not planned again, so its marks must come from its arguments. */
export async function settledValue(draft: Draft, site: Site, object: LiveObject): Promise<Value> {
  const { walk, search } = draft;
  const config = search.hasSources ? await quietConfig(walk, site.node, site.place) : undefined;
  if (!config) return hideFoundSecrets(draft, site, object.state, undefined);
  const { state } = showPlainTexts(draft, site, object, config);
  return hideFoundSecrets(draft, site, hidePassedSecrets(site.schema.block, hideLike(state, config)), config);
}

/**
 * A secret may come to light only during the plan, after an object that has it was searched. No mark leads from there to
 * the values that were made from it, so these texts count everywhere, even if they are common words.
 */
export function missedSecrets(draft: Draft, all: SecretTexts): SecretTexts {
  const missed = new SecretTexts();
  for (const { value, type, config } of all.hasSources ? (draft.searched ?? []) : []) {
    const found = [...all.foundIn(value, type)];
    const plain = found.length > 0 ? all.explainedIn(value, type, config) : undefined;
    for (const text of found) if (!plain?.has(text)) missed.add(Value.string(text), true);
  }
  return missed;
}

/** Gives the outputs, with their marks. */
export function hideMissedSecrets(
  draft: Draft,
  missed: SecretTexts,
  outputs: readonly OutputChange[],
): readonly OutputChange[] {
  if (!missed.hasSources) return outputs;
  const hide = <T extends ResourceChange | OutputChange>(change: T, type?: Type): T => ({
    ...change,
    before: missed.hide(change.before, type),
    after: missed.hide(change.after, type),
  });
  for (const list of [draft.changes, draft.drift])
    list.forEach((change, at) => (list[at] = hide(change, typeOf(draft, change))));
  for (const { addr, value, type } of draft.searched ?? []) draft.noteHidden(addr, missed.hide(value, type));
  return outputs.map((output) => hide(output));
}

/** Whoever shows a plan searches it for the secrets that it holds. One that a read has replaced is not among them. */
export function hideFormerSecrets(
  draft: Draft,
  former: SecretTexts,
  outputs: readonly OutputChange[],
): readonly OutputChange[] {
  if (!former.hasSources) return outputs;
  const { changes, drift } = draft;
  const hide = (change: ResourceChange, side: 'before' | 'after'): ResourceChange => ({
    ...change,
    [side]: former.hide(change[side], typeOf(draft, change)),
  });
  changes.forEach((change, at) => (changes[at] = hide(change, 'before')));
  drift.forEach((change, at) => (drift[at] = hide(hide(change, 'before'), 'after')));
  return outputs.map((output) => ({ ...output, before: former.hide(output.before) }));
}

function typeOf({ walk }: Draft, { addr: { resource }, provider }: ResourceChange): Type {
  return impliedType(walk.graph.schemas.get(provider.source)!.resource(resource.mode, resource.type)!.block);
}

/** Whether each common word without a mark in a new value is there on purpose. */
export function hasTracedSecrets({ expandsAll, searched }: Draft, all: SecretTexts): boolean {
  return expandsAll && (searched !== undefined || !all.hasSources);
}

import { compareText, entryOf, sameItems } from '../../../base/index.ts';
import { impliedType } from '../../../model/schema/index.ts';
import type { StoredInstance, StoredObject } from '../../../model/state/index.ts';
import { encodeObject, sameValue, type Bookkeeping, type LiveObject } from '../objects.ts';
import { readObject, upgradeObject } from '../refresh.ts';
import type { Subject } from '../site.ts';
import type { Draft } from './draft.ts';
import { type Value } from '../../../language/values/index.ts';
import { hideImportId } from '../hidden.ts';

export type Prior = LiveObject | 'gone' | undefined;

/**
 * A stored object as it is now, noted in the prior state and, if it has changed, as drift. `gone` also stands for
 * one that was never stored. `configured` is given for an instance that the configuration still declares.
 */
export function priorObject(
  draft: Draft,
  subject: Subject,
  deposed: string | undefined,
  configured?: Bookkeeping,
  refresh = draft.options.refresh,
): Promise<Prior> {
  const { id } = subject.addr;
  const stored = draft.inputs.stored.object(id, deposed);
  if (!stored) return Promise.resolve('gone');
  return entryOf(draft.refreshes, deposed ? `${id} ${deposed}` : id, async () => {
    const origin = draft.inputs.origins.get(id) ?? draft.inputs.stored.get(id)!;
    const plain = await upgradeObject(draft.walk, subject, stored, origin);
    if (!plain) return undefined;
    const upgraded = { ...plain, state: withKnownSecrets(draft, subject, plain.state) };
    const shouldRead =
      refresh === 'all' || (refresh === 'changed' && (!configured || isConverted(subject, stored, origin)));
    return shouldRead
      ? refreshObject(draft, subject, deposed, upgraded, configured)
      : keep(draft, subject, deposed, upgraded, upgraded, configured);
  });
}

function withKnownSecrets({ search, secretIds }: Draft, { addr, schema }: Subject, state: Value): Value {
  const id = secretIds.get(addr.id);
  return search.hide(id === undefined ? state : hideImportId(state, id), impliedType(schema.block));
}

/** A provider may fill in only part of an object that it brings from another type or version, and leave the rest to a read. */
function isConverted({ addr, schema }: Subject, stored: StoredObject, origin: StoredInstance): boolean {
  return origin.addr.resource.type !== addr.resource.type || stored.schemaVersion !== schema.version;
}

export async function refreshObject(
  draft: Draft,
  subject: Subject,
  deposed: string | undefined,
  known: LiveObject,
  configured: Bookkeeping | undefined,
): Promise<Prior> {
  const current = await readObject(draft.walk, subject, deposed, known);
  return current && keep(draft, subject, deposed, known, current, configured);
}

function keep(
  draft: Draft,
  { addr, home, schema }: Subject,
  deposed: string | undefined,
  known: LiveObject,
  current: LiveObject,
  configured: Bookkeeping | undefined,
): Prior {
  const stored = draft.inputs.stored.object(addr.id, deposed)!;
  const isGone = current.state.isNull;
  const kept = configured ? merged(stored, configured, current !== known) : stored;
  draft.prior.setObject(addr, deposed, home, isGone ? undefined : encodeObject(current, schema, kept));

  const previousAddr = draft.inputs.origins.get(addr.id)?.addr;
  const action = isGone ? 'delete' : sameValue(known.state, current.state) ? 'no-op' : 'update';
  const showsMove = previousAddr !== undefined && draft.options.mode === 'refresh-only';
  if (deposed === undefined && (action !== 'no-op' || showsMove)) {
    draft.drift.push({ addr, previousAddr, ...home, action, before: known.state, after: current.state });
  }
  return isGone ? 'gone' : current;
}

/** Until the object is applied, it may depend on what the old configuration said or on what the new one says. */
function merged(stored: StoredObject, configured: Bookkeeping, wasRead: boolean): Bookkeeping {
  const dependencies =
    !wasRead || sameItems(stored.dependencies, configured.dependencies)
      ? stored.dependencies
      : [...new Set([...stored.dependencies, ...configured.dependencies])].sort(compareText);
  return { ...configured, dependencies, otherFields: stored.otherFields };
}

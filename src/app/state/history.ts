import { type Cipher, readStateBytes, type WritePermit } from '../../adapters/backend/index.ts';
import {
  listHistory,
  needsRecovery,
  trackedIn,
  type HistoryEntry,
  readSnapshot,
} from '../../adapters/recovery/index.ts';
import { Failure, STORED_TERRAFORM_VERSION, unlessFailure } from '../../base/index.ts';
import type { StateFile } from '../../model/state/index.ts';
import { RootModule } from '../root/root-module.ts';
import { withStatePlace, type StatePlace } from './access.ts';
import { historyFolders, keepCopies } from './copies.ts';
import { listed } from './listing.ts';
import { withLock } from './lock.ts';
import { readOrSetAside } from './push.ts';
import { recoverAndTell } from './recovery.ts';

const HISTORY_IS_OFF =
  'No new snapshots of this state are kept. To keep them, set LOAM_STATE_HISTORY=1, or state_history = true in loam.hcl.';

const JOURNAL_WAITS =
  'A run here was cut short, so it added no snapshot. What it had finished is in its journal. To bring that into the state and see it, run: loam state list';

export type HistoryRow = {
  readonly serial: number;
  readonly time: string;
  /** Both are absent for a snapshot that cannot be read. */
  readonly lineage: string | undefined;
  readonly instances: number | undefined;
};

/** Newest first. */
export function stateHistory(root: RootModule): Promise<HistoryRow[]> {
  return withStatePlace(root, {}, async (place) => {
    const found = [];
    for (const entry of listHistory(...historyFolders(root, place))) {
      const file = await openSnapshot(entry, place.cipher).catch(unlessFailure);
      found.push({
        serial: entry.serial,
        time: entry.time.toISOString(),
        lineage: file?.lineage,
        instances: file?.state.size,
      });
    }
    if (needsRecovery(place)) root.notice(JOURNAL_WAITS);
    if (!place.keepsHistory) root.notice(HISTORY_IS_OFF);
    return found;
  });
}

/** Brings back a state from the history, and gives its new serial. */
export function restoreState(
  root: RootModule,
  serial: string,
  { force }: { readonly force: boolean },
): Promise<number> {
  return withStatePlace(root, {}, (place) =>
    withLock(root, place, 'OperationTypeRestore', (lock) => restore(root, place, lock, serial, force)),
  );
}

async function restore(
  root: RootModule,
  place: StatePlace,
  lock: WritePermit,
  serial: string,
  force: boolean,
): Promise<number> {
  const { cipher } = place;
  const history = listHistory(...historyFolders(root, place));
  const entry = history.find((one) => String(one.serial) === serial);
  if (!entry)
    throw new Failure('No such snapshot', `The history has no serial ${serial}. To list it, run: loam state history`);
  const wanted = await openSnapshot(entry, cipher);
  const stored = await readOrSetAside(root, place, lock);
  // Beside a state that is gone or damaged, a journal waits for the restored one.
  if (stored.file) await recoverAndTell(root, { ...place, stored });
  const { file, snapshot } = stored;

  if (file && !force) {
    const isKept = trackedIn(wanted.state);
    const dropped = stored.state.sorted().flatMap((instance) => (isKept(instance) ? [] : instance.addr.id));
    const reason =
      file.lineage !== wanted.lineage
        ? 'is of another lineage than the state.'
        : `would forget these objects:\n${listed(dropped)}`;
    if (file.lineage !== wanted.lineage || dropped.length > 0) {
      throw new Failure(
        'The snapshot lacks what the state has',
        `Serial ${serial} ${reason}\n\nIf that is what you want, add -force.`,
      );
    }
  }
  const next = Math.max(file?.serial ?? 0, ...history.map((one) => one.serial)) + 1;
  await stored.write(
    { ...wanted, serial: next, terraformVersion: STORED_TERRAFORM_VERSION },
    file?.lineage !== wanted.lineage,
  );
  await keepCopies(root, place, [snapshot, stored.snapshot]);
  return next;
}

async function openSnapshot(entry: HistoryEntry, cipher: Cipher): Promise<StateFile> {
  return readStateBytes(await readSnapshot(entry, cipher), { location: entry.path });
}

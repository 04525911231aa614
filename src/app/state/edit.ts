// What the commands that change a state by hand have in common.
import { writeFileSync } from 'node:fs';
import type { StoredState } from '../../adapters/backend/index.ts';
import { codeOf, Failure, messageOf } from '../../base/index.ts';
import type { InstanceAddr } from '../../model/addrs/index.ts';
import type { State, StateFile } from '../../model/state/index.ts';
import { RootModule } from '../root/root-module.ts';
import type { StateAccess } from './access.ts';

export type EditedState = Pick<StateAccess, 'stored' | 'cipher'>;

export function holdsAnything(file: StateFile | undefined): file is StateFile {
  return file !== undefined && file.state.size + file.state.outputs.size > 0;
}

export function existingState(stored: StoredState): State {
  if (!stored.file && !stored.unsaved)
    throw new Failure('No state file was found!', 'This workspace has no state yet. "loam apply" makes one.');
  return stored.state;
}

/** Says which instances there are when the address names a resource that has several. */
export function describeAbsence(state: State, addr: InstanceAddr): string {
  const sibling = state.sorted().find((one) => one.addr.resourceId === addr.resourceId && one.addr.id !== addr.id);
  // A string key may be made from a secret, which the state does not tell.
  const hint = !sibling
    ? '"loam state list" shows what it has.'
    : typeof sibling.addr.key === 'string'
      ? 'It has other instances of that resource, which "loam state list" shows.'
      : `It has other instances of that resource, like ${sibling.addr.id}.`;
  return `The state has no object at ${addr.id}. ${hint}`;
}

/** A local state is first copied to a file named by the time, since a series of edits would overwrite a single backup. */
export async function saveEdit(
  root: RootModule,
  { stored, cipher }: EditedState,
  state: State,
  backup: string | undefined,
): Promise<void> {
  const { store } = stored;
  const wantsCopy = store.backupLocation !== undefined && backup === undefined;
  const previous = wantsCopy ? await store.read() : undefined;
  if (previous) writeDatedCopy(root.path(store.location), await cipher.seal(previous));
  await stored.save(state);
}

function writeDatedCopy(path: string, bytes: Uint8Array): void {
  for (let seconds = Math.floor(Date.now() / 1000); ; seconds++) {
    try {
      return writeFileSync(`${path}.${seconds}.backup`, bytes, { flag: 'wx', mode: 0o600 });
    } catch (cause) {
      if (codeOf(cause) === 'EEXIST') continue;
      throw new Failure('Failed to back up the state', `${messageOf(cause)}. The state has not been changed.`, {
        cause,
      });
    }
  }
}

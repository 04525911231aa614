// Where this machine keeps its records of a state: in a folder of the data directory that is named for the state's identity.
import { mkdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { ifPresent, namesIn, readJson, realPath, remove, writeAtomically, rename } from '../../system/files/index.ts';
import type { StateStore } from '../backend/index.ts';
import { fingerprint } from './fingerprint.ts';
import { HeldFile } from './held-file.ts';

const LABEL = 'state.json';

/** Says whose records a folder holds, to a run that works on another state. */
export interface FolderLabel {
  readonly location: string;
  /** The root module's folder, as seen from the data directory. */
  readonly root: string;
  readonly workspace: string;
  /** Of a `root` block, whose states are known to be different ones. */
  readonly environment?: string | undefined;
  readonly lineage?: string | undefined;
}

export interface RecordFolders {
  /** New records go here. */
  readonly folder: string;
  /** Named for the state's location as it was written, which several states may share. It has no label. */
  readonly formerFolder: string;
  readonly label: FolderLabel;
}

export interface OtherFolder {
  readonly name: string;
  readonly path: string;
  readonly label: Partial<FolderLabel> | undefined;
}

/** The root module that keeps the records. */
export interface RecordKeeper {
  readonly dir: string;
  readonly dataDir: string;
  /** The data directory that all of a folder's environments share, so that any run on a state finds its records. */
  readonly recordsDir: string;
  readonly environment?: string | undefined;
}

export function recordFolders(keeper: RecordKeeper, workspace: string, store: StateStore): RecordFolders {
  const { dir, dataDir, recordsDir, environment } = keeper;
  // A project that is moved, with its state and its data directory, keeps its records.
  const seen = (path: string): string => relative(ifPresent(() => realPath(recordsDir)) ?? recordsDir, path);
  return {
    folder: join(recordsDir, 'loam', 'states', fingerprint(store.isLocal ? seen(store.identity) : store.identity)),
    formerFolder: join(dataDir, 'loam', 'states', fingerprint(`${workspace} ${store.location}`)),
    label: { location: store.location, root: seen(realPath(dir)), workspace, environment },
  };
}

export function bothFolders({ formerFolder, folder }: RecordFolders): string[] {
  return [formerFolder, folder];
}

/** Makes the folder, for a record that is about to go there. */
export function labelFolder({ folder, label }: RecordFolders, lineage: string): void {
  const [path, text] = [join(folder, LABEL), JSON.stringify({ ...label, lineage })];
  if (JSON.stringify(readJson(path)) === text) return;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeAtomically(path, text, { mode: 0o600, sync: false });
}

/** So that a run that ends well leaves the project's files as it found them. */
export function removeLoneLabel({ folder }: RecordFolders): void {
  if (namesIn(folder).join() === LABEL) remove(join(folder, LABEL));
}

/** Those of the other states that use this data directory. */
export function otherFolders(own: RecordFolders): OtherFolder[] {
  const parent = join(own.folder, '..');
  return namesIn(parent).flatMap((name) => {
    const path = join(parent, name);
    if (bothFolders(own).includes(path)) return [];
    return { name, path, label: (readJson(join(path, LABEL)) ?? undefined) as OtherFolder['label'] };
  });
}

/** Takes the records of runs that ended badly from another folder, which was this state's under another address. */
export function takeRecords(own: RecordFolders, from: string, lineage: string): void {
  // A run that is alive keeps its journal.
  const journals = HeldFile.abandoned(from, 'journal');
  for (const journal of journals) journal.release();
  const others = namesIn(from).filter((name) => /\.(doubt|tfstate)$|^errored\./.test(name));
  for (const name of [...journals.map(({ path }) => basename(path)), ...others]) {
    labelFolder(own, lineage);
    rename(join(from, name), join(own.folder, name));
  }
}

import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, compareText, decodeText, SourceFile } from '../../base/index.ts';
import { rename } from './rename.ts';

export const ASIDE_PREFIX = '.loam-';
const ABANDONED_AFTER_MS = 3_600_000;

/** Undefined when nothing is there. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export function readText(path: string): string | undefined {
  return ifPresent(() => decodeText(fs.readFileSync(path)));
}

/** A file in one of the languages. `name` is what messages call it. */
export function readSource(path: string, name = path): SourceFile | undefined {
  return ifPresent(() => SourceFile.fromBytes(name, fs.readFileSync(path)));
}

/** For files of our own that can be made again: a damaged one counts as absent. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(readText(path) ?? '');
  } catch {
    return undefined;
  }
}

export function namesIn(folder: string): string[] {
  return (ifPresent(() => fs.readdirSync(folder)) ?? []).sort(compareText);
}

export function isFolder(path: string): boolean {
  return ifPresent(() => fs.statSync(path).isDirectory()) ?? false;
}

export function isFile(path: string): boolean {
  return ifPresent(() => fs.statSync(path).isFile()) ?? false;
}

export function remove(path: string): void {
  ifPresent(() => fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
}

/** Lends a scratch folder inside `parent`, from which a rename into `parent` is atomic. */
export async function withAside<T>(parent: string, use: (aside: string) => Promise<T> | T): Promise<T> {
  const aside = makeAside(parent);
  try {
    return await use(aside);
  } finally {
    remove(aside);
  }
}

/** Also sweeps away what killed runs left. */
export function makeAside(parent: string): string {
  fs.mkdirSync(parent, { recursive: true });
  for (const name of fs.readdirSync(parent)) if (name.startsWith(ASIDE_PREFIX)) sweep(join(parent, name));
  return fs.mkdtempSync(join(parent, ASIDE_PREFIX));
}

function sweep(aside: string): void {
  try {
    if (fs.lstatSync(aside).mtimeMs < Date.now() - ABANDONED_AFTER_MS) remove(aside);
  } catch {
    // In a shared folder it may be another user's, and it is in nobody's way.
  }
}

/** Moves something from a scratch folder into place. What was there goes beside it, to be removed with that folder. */
export function swapIn(fresh: string, target: string): void {
  ifPresent(() => rename(target, `${fresh}.old`));
  rename(fresh, target);
}

export function linkFolder(original: string, link: string): Promise<void> {
  return withAside(dirname(link), (aside) => {
    // A junction needs no privileges on Windows; elsewhere the type is ignored.
    fs.symlinkSync(original, join(aside, 'link'), 'junction');
    swapIn(join(aside, 'link'), link);
  });
}

/** Makes a folder under `root`, clearing any file or dead link that is in the way. */
export function forceFolder(root: string, ...names: string[]): void {
  let path = root;
  for (const name of names) {
    path = join(path, name);
    try {
      if (!isFolder(path)) ifPresent(() => fs.unlinkSync(path));
    } catch (error) {
      // Another run may have made the folder since that look.
      if (!isFolder(path)) throw error;
    }
  }
  fs.mkdirSync(path, { recursive: true });
}

/** Everything but folders, as sorted paths with forward slashes. Links are listed, not followed. */
export function filesUnder(folder: string, prefix = ''): string[] {
  const paths = fs
    .readdirSync(join(folder, prefix), { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(folder, `${prefix}${entry.name}/`) : [prefix + entry.name]));
  return prefix ? paths : paths.sort(compareText);
}

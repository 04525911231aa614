import * as fs from 'node:fs';
import { dirname, isAbsolute, join, basename, sep } from 'node:path';
import { codeOf } from '../../base/index.ts';
import { ASIDE_PREFIX, ifPresent, remove } from './files.ts';
import { rename } from './rename.ts';

export interface WriteOptions {
  /** For a new file, before the umask. */
  readonly mode?: number;
  /** If false, the file gets exactly `mode`, whatever it had. */
  readonly keepMode?: boolean;
  /** If false, a power cut may undo the write. */
  readonly sync?: boolean;
}

/**
 * Readers see the old contents or the new, never a part. A link stays a link, even one whose target is still to be made.
 * A device or a pipe is written to, since a rename would replace it.
 */
export function writeAtomically(
  path: string,
  data: string | Uint8Array,
  { mode = 0o644, keepMode = true, sync = true }: WriteOptions = {},
): void {
  const existing = ifPresent(() => fs.statSync(path));
  if (existing && !existing.isFile()) return writeInto(path, data);
  const target = realPath(path);
  const folder = dirname(target);
  fs.mkdirSync(folder, { recursive: true });
  const aside = join(folder, `${ASIDE_PREFIX}${Math.random().toString(36).slice(2)}`);
  const exactMode = keepMode ? existing && existing.mode & 0o777 : mode;
  try {
    fs.writeFileSync(aside, data, { mode: exactMode ?? mode, flag: 'wx', flush: sync });
    if (exactMode !== undefined) fs.chmodSync(aside, exactMode);
    rename(aside, target);
  } catch (error) {
    remove(aside);
    throw error;
  }
  if (sync) syncFolder(folder);
}

function writeInto(path: string, data: string | Uint8Array): void {
  // Without waiting, so that a pipe that nobody reads is an error and not a hang.
  const probe = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
  try {
    fs.writeFileSync(path, data);
  } finally {
    fs.closeSync(probe);
  }
}

/** Where a path leads, with every link followed, whether or not something is there yet. */
export function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path) throw error;
  }
  const folder = realPath(dirname(path));
  const place = join(folder, basename(path));
  if (!fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return place;
  const link = fs.readlinkSync(place);
  return realPath(isAbsolute(link) ? link : folder + sep + link);
}

/** Makes a new name in the folder durable. Windows has no such call, and needs none. */
export function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  let fd: number | undefined;
  try {
    fs.fsyncSync((fd = fs.openSync(folder, 'r')));
  } catch {
    // Some network file systems refuse; the name is then as safe as they make it.
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

import { existsSync, statSync } from 'node:fs';
import { join, relative, dirname } from 'node:path';
import { forwardSlashes } from '../../adapters/install/index.ts';
import { Diagnostics, stopAt, groupBy } from '../../base/index.ts';
import { type Settings, SETTINGS_FILE, decodeSettings } from '../../model/settings/index.ts';
import { readSource, realPath } from '../../system/files/index.ts';

const STICKY_BIT = 0o1000;

/** Throws if a file is wrong: going on without it could switch off a guard rail. */
export function readSettings(dir: string, sink: Diagnostics): Settings {
  const files = settingsPaths(dir).flatMap((path) => readSource(path, forwardSlashes(relative(dir, path))) ?? []);
  const found = new Diagnostics();
  const settings = decodeSettings(files, found);
  return found.hasErrors ? stopAt(found.list, sink) : settings;
}

/** Where a folder's settings may be, nearest first. */
export function settingsPaths(dir: string): string[] {
  // A folder that is reached through a link still belongs to its own repository.
  const [real, above] = [realPath(dir), foldersUpward(dir)];
  const folders =
    real === dir
      ? above
      : Array.from(groupBy([...above, ...foldersUpward(real)], realPath).values(), ([first]) => first!);
  return folders.map((folder) => join(folder, SETTINGS_FILE));
}

/**
 * From a folder to the top of its repository. A copy without `.git`, as in a container, still has to obey its files, so
 * then the search goes on upward. It never enters a folder like /tmp, where anybody may leave one.
 */
export function foldersUpward(dir: string): string[] {
  const parent = dirname(dir);
  const isTop = parent === dir || existsSync(join(dir, '.git')) || isShared(parent);
  return isTop ? [dir] : [dir, ...foldersUpward(parent)];
}

function isShared(folder: string): boolean {
  return ((statSync(folder, { throwIfNoEntry: false })?.mode ?? 0) & STICKY_BIT) !== 0;
}

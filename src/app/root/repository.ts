import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { isWithin, realPath } from '../../system/files/index.ts';

/** What came with a clone: some folders, and every git repository that holds one of them. */
export class Repository {
  /** None is inside another. */
  readonly tops: readonly string[];

  constructor(folders: readonly string[]) {
    const spellings = folders.flatMap((folder) => [folder, realPath(folder)]);
    const home = accountHome();
    // A home folder may be kept in git too, but that is the user's own.
    const all = new Set(
      [...spellings, ...spellings.flatMap(gitTopsOf)].filter((folder) => !home || !isWithin(folder, home)),
    );
    this.tops = [...all].filter((folder) => ![...all].some((other) => other !== folder && isWithin(other, folder)));
  }

  /** By its name or through links. */
  touches(path: string): boolean {
    return [path, realPath(path)].some((one) => this.tops.some((top) => isWithin(top, one)));
  }

  /** Wherever its links lead. */
  holds(path: string): boolean {
    const real = realPath(path);
    return this.tops.some((top) => isWithin(top, real));
  }
}

function gitTopsOf(folder: string): string[] {
  const above = dirname(folder) === folder ? [] : gitTopsOf(dirname(folder));
  return existsSync(join(folder, '.git')) ? [folder, ...above] : above;
}

/** Not $HOME, which a project's own scripts may point into the project. A container's user may have no account. */
function accountHome(): string | undefined {
  try {
    return userInfo().homedir || undefined;
  } catch {
    return undefined;
  }
}

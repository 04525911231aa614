import { accessSync, chmodSync, constants, copyFileSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type ProviderSource, sourceParts } from '../../../model/addrs/index.ts';
import { codeOf } from '../../../base/index.ts';
import {
  forceFolder,
  isFile,
  isFolder,
  linkFolder,
  namesIn,
  remove,
  swapIn,
  withAside,
  rename,
} from '../../../system/files/index.ts';
import type { ArchiveHashes, HashCache } from './hash-cache.ts';
import { hashesOfScheme } from './lock-file.ts';

export interface PackageId {
  readonly source: ProviderSource;
  readonly version: string;
  readonly platform: string;
}

export interface StoredPackage {
  readonly folder: string;
  readonly contentHash: string;
  /** The zip that ties it to the lock file, when no `h1:` does. */
  readonly proof?: string | undefined;
}

const MOST_SWAPS = 5;

/** Unpacked packages, in `.terraform/providers` or a plugin cache, with the zips that vouch for some of them. */
export class PackageStore {
  readonly root: string;
  readonly hashes: HashCache;
  readonly #archives: string;

  constructor(root: string, archives: string, hashes: HashCache) {
    this.root = root;
    this.#archives = archives;
    this.hashes = hashes;
  }

  folderOf({ source, version, platform }: PackageId): string {
    return join(this.root, ...pathOf(source), version, platform);
  }

  /** The only judge of whether a package is the one that the lock file means. See docs/dependencies.md. */
  async verify(id: PackageId, locked: readonly string[]): Promise<StoredPackage | 'missing' | 'altered'> {
    const folder = this.folderOf(id);
    if (!isFolder(folder)) return 'missing';
    const contentHash = await this.hashes.ofFolder(folder).catch(() => undefined);
    if (!contentHash) return 'altered';
    if (locked.length === 0 || locked.includes(contentHash)) return { folder, contentHash };
    for (const proof of hashesOfScheme(locked, 'zh').map((hash) => this.#archiveFor(hash))) {
      const found = isFile(proof) ? await this.hashes.ofArchive(proof).catch(() => undefined) : undefined;
      if (found?.content === contentHash && locked.includes(found.archive)) return { folder, contentHash, proof };
    }
    return 'altered';
  }

  /** Makes the folder that will hold the package, and gives it. */
  prepare(id: PackageId): string {
    forceFolder(dirname(this.root), basename(this.root), ...pathOf(id.source), id.version);
    return dirname(this.folderOf(id));
  }

  /** Renames an unpacked folder into place. Parallel runs need no lock: whoever finds the same contents there keeps them. */
  async adopt(id: PackageId, unpacked: string, contentHash: string): Promise<void> {
    const folder = this.folderOf(id);
    for (let attempt = 1; ; attempt++) {
      try {
        if (attempt === 1) renameSync(unpacked, folder);
        else swapIn(unpacked, folder);
        return this.hashes.noteFolder(folder, contentHash);
      } catch (error) {
        if (attempt === MOST_SWAPS || !codeOf(error)) throw error;
        if (typeof (await this.verify(id, [contentHash])) === 'object') return;
        remove(`${unpacked}.old`);
      }
    }
  }

  async link(id: PackageId, { folder, proof }: StoredPackage): Promise<void> {
    this.prepare(id);
    if (folder !== this.folderOf(id)) await linkFolder(folder, this.folderOf(id));
    if (!proof) return;
    await this.#placeArchive(join(this.#archives, basename(proof)), (path) =>
      process.platform === 'win32' ? copyFileSync(proof, path) : symlinkSync(proof, path),
    );
  }

  async keepProof(archive: string, hashes: ArchiveHashes): Promise<string> {
    const proof = this.#archiveFor(hashes.archive);
    await this.#placeArchive(proof, (path) => copyFileSync(archive, path, constants.COPYFILE_FICLONE));
    this.hashes.noteArchive(proof, hashes);
    return proof;
  }

  dropProofsExcept(locked: readonly string[]): void {
    const wanted = new Set(locked.map((hash) => basename(this.#archiveFor(hash))));
    for (const name of namesIn(this.#archives)) {
      if (name.endsWith('.zip') && !wanted.has(name)) remove(join(this.#archives, name));
    }
  }

  #placeArchive(target: string, create: (path: string) => void): Promise<void> {
    return withAside(this.#archives, (aside) => {
      create(join(aside, 'archive'));
      rename(join(aside, 'archive'), target);
    });
  }

  #archiveFor(hash: string): string {
    return join(this.#archives, `${hash.slice('zh:'.length).replace(/\W/g, '')}.zip`);
  }
}

export function executableIn(folder: string, source: ProviderSource): string | undefined {
  const prefix = `terraform-provider-${sourceParts(source).type}`;
  return namesIn(folder)
    .filter((name) => name.startsWith(prefix) && /^($|[_.])/.test(name.slice(prefix.length)))
    .map((name) => join(folder, name))
    .find(isFile);
}

export function isRunnable(executable: string): boolean {
  try {
    accessSync(executable, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** CI artifacts and some zips lose the execute bit. */
export function makeRunnable(executable: string): void {
  if (!isRunnable(executable)) chmodSync(executable, statSync(executable).mode | 0o111);
}

function pathOf(source: ProviderSource): string[] {
  // Windows allows no colon in a name, and a host may have a port.
  return (process.platform === 'win32' ? source.replace(':', '_') : source).split('/');
}

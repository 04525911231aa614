import { join } from 'node:path';
import { readJson, writeAtomically } from '../../../system/files/index.ts';
import { listOf } from '../../../system/net/index.ts';
import { sha256 } from '../hashes.ts';

/** The origin of a package that came over the network. Any other origin is a path. */
export const DOWNLOADED = 'downloaded';

/** Which packages this user's `init` has fetched, and from where. It is in the user's cache, where no clone can write. */
export class FetchRecord {
  readonly #folder: string;

  constructor(cacheDir: string) {
    this.#folder = join(cacheDir, 'fetched');
  }

  originsOf(contentHash: string): string[] {
    return listOf(readJson(this.#fileOf(contentHash)), 'origins').filter((origin) => typeof origin === 'string');
  }

  note(contentHash: string, origin: string): void {
    const known = this.originsOf(contentHash);
    if (known.includes(origin)) return;
    const text = JSON.stringify({ origins: [...known, origin] });
    writeAtomically(this.#fileOf(contentHash), text, { mode: 0o600, sync: false });
  }

  #fileOf(contentHash: string): string {
    return join(this.#folder, sha256(contentHash));
  }
}

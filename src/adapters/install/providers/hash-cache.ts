import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../../base/index.ts';
import { textOf } from '../../../system/net/index.ts';
import { readZip } from '../archives.ts';
import { filesUnder, isFile, readJson, writeAtomically } from '../../../system/files/index.ts';
import { contentHash, digestFile } from '../hashes.ts';

export interface ArchiveHashes {
  /** `zh:`, of the zip itself. */
  readonly archive: string;
  /** `h1:`, of what it holds. */
  readonly content: string;
}

const SECOND_NS = 1_000_000_000n;
const COARSE_CLOCK_MS = 2000;

/**
 * Hashes a package once. The answer stands while every file keeps its device, inode, size, mtime and ctime.
 * It lives in the user's cache, not in the project, so that it never travels with the files that it speaks for.
 */
export class HashCache {
  readonly #folder: string;

  constructor(cacheDir: string) {
    this.#folder = join(cacheDir, 'hashes');
  }

  ofFolder(folder: string): Promise<string> {
    return this.#remembered(folder, async (names) => {
      const digests = new Map<string, string>();
      // A link to a pipe or a device would be read for ever.
      const odd = names.find((name) => !isFile(join(folder, name)));
      if (odd) throw new Failure('Invalid package', `${odd} in the package is not a regular file`);
      for (const name of names) digests.set(name, await digestFile(join(folder, name)));
      return contentHash(digests);
    });
  }

  async ofArchive(file: string): Promise<ArchiveHashes> {
    const compute = async () => `zh:${await digestFile(file)} ${contentHash(await readZip(file))}`;
    const [archive = '', content = ''] = (await this.#remembered(file, compute)).split(' ');
    return { archive, content };
  }

  /** For a folder that was hashed as it was unpacked. */
  noteFolder(folder: string, hash: string): void {
    this.#store(survey(folder), hash);
  }

  noteArchive(file: string, { archive, content }: ArchiveHashes): void {
    this.#store(survey(file), `${archive} ${content}`);
  }

  async #remembered(path: string, compute: (names: readonly string[]) => Promise<string>): Promise<string> {
    const before = survey(path);
    const entry = readJson(join(this.#folder, before.key));
    const known = textOf(entry, 'stamp') === before.stamp ? textOf(entry, 'hash') : undefined;
    if (known) return known;
    const hash = await compute(before.names);
    if (survey(path).stamp === before.stamp) this.#store(before, hash);
    return hash;
  }

  #store({ key, stamp, isSettled }: ReturnType<typeof survey>, hash: string): void {
    try {
      if (isSettled)
        writeAtomically(join(this.#folder, key), JSON.stringify({ stamp, hash }), { mode: 0o600, sync: false });
    } catch {
      // Without a cache, the package is hashed again next time.
    }
  }
}

function survey(path: string) {
  const top = statSync(path, { bigint: true });
  const names = top.isDirectory() ? filesUnder(path) : [''];
  const stats = names.map((name) => (name ? statSync(join(path, name), { bigint: true }) : top));
  return {
    key: `${top.dev}-${top.ino}`,
    names,
    stamp: stats
      .map((each, at) => [names[at], each.dev, each.ino, each.size, each.mtimeNs, each.ctimeNs].join())
      .join('\n'),
    // Where times are kept in whole seconds, a change in the same second would go unseen.
    isSettled: stats.every(
      (each) => each.ctimeNs % SECOND_NS !== 0n || Date.now() - Number(each.ctimeMs) > COARSE_CLOCK_MS,
    ),
  };
}

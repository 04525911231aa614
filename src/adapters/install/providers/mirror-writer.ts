import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ProviderSource } from '../../../model/addrs/index.ts';
import { assert } from '../../../base/index.ts';
import type { Reporter } from '../context.ts';
import { withAside, writeAtomically, rename } from '../../../system/files/index.ts';
import { fetchArchive, originOf } from './fetch-package.ts';
import { archiveName, mirroredPackages } from './filesystem-mirror.ts';
import type { HashCache } from './hash-cache.ts';
import type { Arrival } from './lock-entry.ts';
import type { Offer } from './package-source.ts';
import type { PackageId } from './package-store.ts';

/** A folder that serves as a filesystem mirror and, behind a web server, as a network mirror. */
export class MirrorWriter {
  readonly #root: string;
  readonly #hashes: HashCache;
  readonly #reporter: Reporter;

  constructor(root: string, hashes: HashCache, reporter: Reporter) {
    this.#root = root;
    this.#hashes = hashes;
    this.#reporter = reporter;
  }

  /** `vet` may throw to keep the package out, and gives the address to file it under. */
  add(id: PackageId, location: Offer, vet: (arrival: Arrival) => ProviderSource): Promise<void> {
    assert(location.kind === 'remote', 'a mirror is filled from registries');
    return withAside(this.#root, async (aside) => {
      const { file, hashes } = await fetchArchive(id, location, { aside, reporter: this.#reporter });
      const arrival = { id, contentHash: hashes.content, archiveHash: hashes.archive, ...originOf(location) };
      const folder = join(this.#root, vet(arrival));
      mkdirSync(folder, { recursive: true });
      rename(file, join(folder, archiveName(id)));
      this.#hashes.noteArchive(join(folder, archiveName(id)), hashes);
    });
  }

  /** Lists every zip of the provider that is in the folder, whoever put it there. */
  async writeIndexes(source: ProviderSource): Promise<void> {
    const versions = new Map<string, Record<string, object>>();
    for (const { kind, path, version, platform } of mirroredPackages(this.#root, source)) {
      if (kind !== 'archive') continue;
      const { content, archive } = await this.#hashes.ofArchive(path);
      const entry = { hashes: [content, archive], url: archiveName({ source, version, platform }) };
      versions.set(version, { ...versions.get(version), [platform]: entry });
    }
    const write = (name: string, json: object) =>
      writeAtomically(join(this.#root, source, `${name}.json`), JSON.stringify(json, null, 2));
    for (const [version, archives] of versions) write(version, { archives });
    if (versions.size > 0)
      write('index', { versions: Object.fromEntries([...versions.keys()].map((each) => [each, {}])) });
  }
}

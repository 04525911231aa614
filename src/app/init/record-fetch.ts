import { join, resolve } from 'node:path';
import { DOWNLOADED, FetchRecord, type Offer } from '../../adapters/install/index.ts';
import { codeOf } from '../../base/index.ts';
import { filesUnder, realPath } from '../../system/files/index.ts';
import { Repository } from '../root/repository.ts';
import type { RootModule } from '../root/root-module.ts';

/** Notes a package that came from outside the repository. The language server runs no other. */
export function recordFetch(root: RootModule, offer: Offer, contentHash: string): void {
  try {
    if (!isFromOutside(root, offer)) return;
    new FetchRecord(root.cacheDir).note(contentHash, offer.kind === 'remote' ? DOWNLOADED : realPath(offer.path));
  } catch (error) {
    // A cache that cannot be written is no reason to fail.
    if (codeOf(error) === undefined) throw error;
  }
}

function isFromOutside({ dir, env, session, cacheDir }: RootModule, offer: Offer): boolean {
  const repository = new Repository([dir, session.cwd]);
  const isFromRegistry = offer.kind === 'remote' && offer.release !== undefined;
  // The CLI configuration chooses the mirrors.
  const chooser = resolve(session.cwd, env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG || session.home);
  const paths = [cacheDir, ...(isFromRegistry ? [] : [chooser]), ...pathsOf(offer)];
  return !paths.some((path) => repository.touches(path));
}

function pathsOf(offer: Offer): string[] {
  if (offer.kind === 'remote') return [];
  const inside = offer.kind === 'folder' ? filesUnder(offer.path) : [];
  return [offer.path, ...inside.map((name) => join(offer.path, name))];
}

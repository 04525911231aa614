// A clone can ship `.terraform` with a lock file to match. So only the user's own cache can say that a provider may run.
import {
  checkProvider,
  DOWNLOADED,
  executableIn,
  FetchRecord,
  type InstalledProvider,
  type Requirement,
} from '../../../adapters/install/index.ts';
import type { Summary } from '../../../base/index.ts';
import { shortSource, type ProviderSource } from '../../../model/addrs/index.ts';
import { DEPENDENCY_SUMMARIES } from '../../root/dependencies.ts';
import { registriesOf } from '../../root/registries.ts';
import type { Repository } from '../../root/repository.ts';
import type { RootModule } from '../../root/root-module.ts';

export type TrustedProvider = InstalledProvider & { readonly packageHash: string };

export interface Refusal {
  readonly summary: Summary;
  readonly detail: string;
}

/** Development overrides and running providers are never used: the environment may come from the repository too. */
export async function trustedProvider(
  root: RootModule,
  requirement: Requirement,
  repository: Repository,
): Promise<TrustedProvider | Refusal> {
  const { store, lock, platform, cacheDir } = root;
  const distrust = (reason: string): Refusal => ({
    summary: 'Provider is not trusted',
    detail: `The editor does not run ${shortSource(requirement.source)}: ${reason}`,
  });
  if (repository.touches(cacheDir))
    return distrust(`loam's cache, ${cacheDir}, is inside the repository. Set LOAM_CACHE_DIR to a folder outside it.`);

  // A folder without the program is not hashed, since it may be a link to the whole disk.
  const version = lock.get(requirement.source)?.version ?? '';
  const buildsOf = (provider: ProviderSource): ProviderSource[] =>
    registriesOf(root)
      .buildsOf(provider)
      .filter((source) => executableIn(store.folderOf({ source, version, platform }), source));
  const found = await checkProvider(requirement, {
    lock,
    store,
    platform,
    registries: { buildsOf },
    devOverrides: new Map(),
  });
  if ('kind' in found) return { summary: DEPENDENCY_SUMMARIES[found.kind][1], detail: found.detail };

  const packageHash = found.packageHash!;
  const origins = new FetchRecord(cacheDir).originsOf(packageHash);
  if (origins.some((origin) => origin === DOWNLOADED || !repository.touches(origin))) return { ...found, packageHash };
  return distrust(
    'your cache has no record that "loam init" fetched this package from outside the repository. To fetch it from a registry, or from a mirror of your own, run:\n  loam init -reinstall',
  );
}

import { type ProviderSource, shortSource } from '../../../model/addrs/index.ts';
import type { Range } from '../../../base/index.ts';
import { LOCK_FILE, type LockFile, allHashes, hashesOfScheme } from './lock-file.ts';
import { findLocked } from './locked-package.ts';
import { type PackageStore, executableIn, isRunnable } from './package-store.ts';
import type { PublicRegistries } from './public-registries.ts';
import { type Requirement, allows, describeNeeds, describeStaleLock, needsAgainst } from './requirements.ts';

export interface InstalledProvider {
  readonly source: ProviderSource;
  /** Both are undefined for a development override. */
  readonly version: string | undefined;
  readonly packageHash: string | undefined;
  readonly executable: string;
}

export interface DependencyProblem {
  readonly kind: 'unlocked' | 'stale' | 'missing' | 'altered' | 'no-build';
  readonly detail: string;
  readonly range?: Range | undefined;
}

export interface CheckInputs {
  readonly lock: LockFile;
  readonly store: PackageStore;
  readonly registries: Pick<PublicRegistries, 'buildsOf'>;
  readonly platform: string;
  readonly devOverrides: ReadonlyMap<string, string>;
}

/** Whether a provider is locked, at a version that fits, and installed as locked. It reads only local files. */
export async function checkProvider(
  requirement: Requirement,
  inputs: CheckInputs,
): Promise<InstalledProvider | DependencyProblem> {
  const { source, needs } = requirement;
  const override = inputs.devOverrides.get(shortSource(source));
  if (override) return checkOverride(source, override);

  const locked = inputs.lock.get(source);
  if (!locked) {
    const detail = `${LOCK_FILE} selects no version of ${source}, which is needed because:\n${describeNeeds(needs)}`;
    const isOnlyQueried = needs.every(({ range }) => range?.file.name.includes('.tfquery.'));
    const remedy = isOnlyQueried
      ? 'init reads no query file. Declare it in required_providers, then'
      : 'To select and install one,';
    return { kind: 'unlocked', detail: `${detail}\n\n${remedy} run:\n  loam init` };
  }
  const { version } = locked;
  if (!allows(requirement, version)) {
    const range = needsAgainst(requirement, version)[0]?.constraint?.range;
    return { kind: 'stale', detail: describeStaleLock(requirement, version), range };
  }

  const id = { source, version, platform: inputs.platform };
  const found = await findLocked(inputs.store, id, locked, inputs.registries.buildsOf(source));
  const problem = (kind: 'missing' | 'altered', fault: string) => ({
    kind,
    detail: `The package of ${source} ${version} ${fault}.\n\nTo put it right, run:\n  loam init`,
  });
  if (found === 'missing') return problem('missing', `for ${id.platform} is not installed`);
  if (found === 'altered') {
    const otherwise =
      hashesOfScheme(allHashes(locked), 'zh').length > 0 ? ', or installed without the zip that proves it' : '';
    const cause = `It was altered after it was installed${otherwise}`;
    return problem('altered', `does not match any of the checksums in ${LOCK_FILE}. ${cause}`);
  }
  const executable = executableIn(found.folder, source);
  if (!executable || !isRunnable(executable)) return problem('missing', 'has no file that can be executed');
  return { source, version, packageHash: found.contentHash, executable };
}

function checkOverride(source: ProviderSource, folder: string): InstalledProvider | DependencyProblem {
  const executable = executableIn(folder, source);
  if (executable) return { source, version: undefined, packageHash: undefined, executable };
  const wanted = `terraform-provider-${source.split('/')[2]}`;
  return {
    kind: 'no-build',
    detail: `dev_overrides takes ${source} from ${folder}, which has no file named ${wanted}.`,
  };
}

import {
  type InstallContext,
  type InstallOptions,
  type InstallResult,
  LOCK_FILE,
  type LockFile,
  RegistryChoiceNeeded,
  type Requirements,
  OTHER_BUILDS_FILE,
  SharedDownloads,
  allHashes,
  formatOtherBuilds,
  installProviders,
  sameSelections,
} from '../../adapters/install/index.ts';
import { type Diagnostics, Failure } from '../../base/index.ts';
import { type ProviderSource, shortSource } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import {
  checkDependencies,
  isUnmanaged,
  rootRequirements,
  warnOfOverrides,
  warnOfUnmanaged,
} from '../root/dependencies.ts';
import { rememberRegistry } from '../root/registries.ts';
import { RootModule } from '../root/root-module.ts';
import { commitRegistryChoice, writeLockKeepingPeer } from './team-settings.ts';
import { recordFetch } from './record-fetch.ts';
import { SchemaWarmer } from './schema-warmer.ts';

export interface ProviderStep {
  readonly root: RootModule;
  readonly context: InstallContext;
  readonly configs: readonly Config[];
  readonly inState: readonly ProviderSource[];
  readonly upgrade: boolean;
  readonly isReadonly: boolean;
  readonly reinstall?: boolean | undefined;
}

/** The provider step of `init`. Says what became of the lock file. */
export async function initProviders(step: ProviderStep, sink: Diagnostics): Promise<'created' | 'changed' | 'kept'> {
  const { root, configs, inState, isReadonly } = step;
  const before = root.lock;
  const all = rootRequirements(root, configs, inState, sink);
  const requirements = new Map([...all].filter(([source]) => !isUnmanaged(root, source)));
  const untouched = [...before].filter(([source]) => isUnmanaged(root, source));
  warnOfOverrides(root, sink);
  warnOfUnmanaged(root, [...all.keys()], sink);
  if (sink.hasErrors) return 'kept';
  if (isReadonly) refuseChanges(requirements, before, new Map(untouched));

  const warmer = new SchemaWarmer(root);
  try {
    const { lock, failures } = await installAsking(step, requirements, warmer, sink);
    for (const failure of failures) sink.add(failure.diagnostic);
    if (failures.length > 0) return 'kept';
    const after = new Map([...untouched, ...lock]);
    const isKept = isReadonly || sameSelections(before, after);
    if (!isKept) writeLockKeepingPeer(root, after);
    if (!isKept && formatOtherBuilds(before) !== formatOtherBuilds(after))
      root.log(`- Updated ${OTHER_BUILDS_FILE}, which locks the other public registry's builds. Commit it too.`);
    warnOfOnePlatform(before, lock, root.platform, sink);
    root.store.dropProofsExcept([...after.values()].flatMap(allHashes));

    // Success here is a promise that later commands find everything in order, so ask exactly what they will ask.
    for (const { source, executable, packageHash } of (
      await checkDependencies(root, configs, { inState }, sink)
    ).values()) {
      if (packageHash) warmer.start(source, executable, packageHash);
    }
    return isKept ? 'kept' : before.size === 0 ? 'created' : 'changed';
  } finally {
    await warmer.finish();
  }
}

async function installAsking(
  step: ProviderStep,
  requirements: Requirements,
  warmer: SchemaWarmer,
  sink: Diagnostics,
): Promise<InstallResult> {
  const { root, context, upgrade, isReadonly } = step;
  const options: InstallOptions = {
    requirements,
    upgrade,
    isReadonly,
    reinstall: step.reinstall,
    onFetched: (offer, contentHash) => recordFetch(root, offer, contentHash),
    lock: root.lock,
    methods: root.methods,
    store: root.store,
    cache: root.pluginCache,
    isCacheImplied: root.cliConfig.pluginCacheDir === undefined,
    downloads: root.options.sharedInit?.downloads ?? new SharedDownloads(),
    onFirstUse: ({ source }, executable, hashing) => warmer.start(source, executable, hashing),
  };
  const result = await installProviders(options, context, sink);
  const question = result.failures.find((failure) => failure instanceof RegistryChoiceNeeded);
  if (!question) return result;
  const title = 'Which registry: "opentofu" or "terraform"?';
  const answer = (
    await root.session.ask?.({ title, description: question.diagnostic.detail, needsPerson: true })
  )?.trim();
  if (answer !== 'opentofu' && answer !== 'terraform') return result;
  rememberRegistry(root, answer);
  const second = await installProviders(options, context, sink);
  if (second.failures.length === 0 && !isReadonly) commitRegistryChoice(root, answer);
  return second;
}

function refuseChanges(requirements: Requirements, lock: LockFile, untouched: LockFile): void {
  const changes = [
    ...[...requirements.keys()]
      .filter((source) => !lock.has(source))
      .map((source) => `  - ${source} is needed and not locked`),
    ...[...lock.keys()]
      .filter((source) => !requirements.has(source) && !untouched.has(source))
      .map((source) => `  - ${source} is locked and no longer needed`),
  ];
  if (changes.length === 0) return;
  const remedy = `Run "loam init" without -lockfile=readonly, and commit ${LOCK_FILE}.`;
  throw new Failure(
    'Provider dependency changes detected',
    `The lock file would have to change:\n${changes.join('\n')}\n\n${remedy}`,
  );
}

function warnOfOnePlatform(before: LockFile, after: LockFile, platform: string, sink: Diagnostics): void {
  const narrow = [...after].filter(
    ([source, entry]) => before.get(source)?.version !== entry.version && new Set(allHashes(entry)).size === 1,
  );
  if (narrow.length === 0) return;
  sink.warn(
    'Incomplete lock file information for providers',
    `These came from a mirror or a cache, so the lock file has their checksums for ${platform} only:\n` +
      `${narrow.map(([source]) => `  - ${shortSource(source)}`).join('\n')}\n\n` +
      'For each other platform that you use, run a command like:\n  loam providers lock -platform=darwin_arm64',
  );
}

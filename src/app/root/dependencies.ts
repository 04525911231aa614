import {
  type DependencyProblem,
  type InstalledProvider,
  type Requirements,
  checkProvider,
  counterpartOf,
  requirementsOf,
} from '../../adapters/install/index.ts';
import { reattachEndpoint } from '../../adapters/plugin/index.ts';
import type { Diagnostics, Summary } from '../../base/index.ts';
import { type ProviderSource, shortSource } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import { registriesOf } from './registries.ts';
import { RootModule } from './root-module.ts';

export interface DependencyOptions {
  /** The providers of the objects in the state, which may no longer be in the configuration. */
  readonly inState?: Iterable<ProviderSource>;
  /** `validate` has summaries of its own, which hooks match on. */
  readonly isValidating?: boolean;
}

export const DEPENDENCY_SUMMARIES: Record<DependencyProblem['kind'], [usual: Summary, validating: Summary]> = {
  unlocked: ['Inconsistent dependency lock file', 'Missing required provider'],
  stale: ['Inconsistent dependency lock file', 'Inconsistent dependency lock file'],
  missing: ['Required plugins are not installed', 'missing or corrupted provider plugins'],
  altered: ['Required plugins are not installed', 'missing or corrupted provider plugins'],
  'no-build': ['Failed to load plugin schemas', 'Failed to load plugin schemas'],
};

/**
 * The one answer to "are the dependencies in order?". Every command that runs a provider gets it from here.
 * The built-in provider is not in the result. An address in the state that differs from the configuration's only by
 * its public host leads to the same entry. A provider in TF_REATTACH_PROVIDERS has an empty `executable`.
 */
export async function checkDependencies(
  root: RootModule,
  configs: Config | readonly Config[],
  options: DependencyOptions,
  sink: Diagnostics,
): Promise<ReadonlyMap<ProviderSource, InstalledProvider>> {
  const inState = [...(options.inState ?? [])];
  const requirements = rootRequirements(root, [configs].flat(), inState, sink);
  const providers = new Map<ProviderSource, InstalledProvider>();
  if (requirements.size === 0) return providers;
  warnOfOverrides(root, sink);

  const inputs = {
    lock: root.lock,
    store: root.store,
    registries: registriesOf(root),
    platform: root.platform,
    devOverrides: root.devOverrides,
  };
  const verdicts = [...requirements.values()].map(async (requirement) =>
    reattachEndpoint(root.env, requirement.source)
      ? { source: requirement.source, version: undefined, packageHash: undefined, executable: '' }
      : checkProvider(requirement, inputs),
  );
  for (const verdict of await Promise.all(verdicts)) {
    if ('kind' in verdict)
      sink.error(DEPENDENCY_SUMMARIES[verdict.kind][options.isValidating ? 1 : 0], verdict.detail, verdict.range);
    else providers.set(verdict.source, verdict);
  }
  for (const source of inState) {
    const same = providers.get(counterpartOf(source) ?? source);
    if (same && !requirements.has(source)) providers.set(source, same);
  }
  return providers;
}

/** What the configurations and the state need. The state's addresses take the public host that the lock file has. */
export function rootRequirements(
  root: RootModule,
  configs: readonly Config[],
  inState: readonly ProviderSource[],
  sink: Diagnostics,
): Requirements {
  const asLocked = (source: ProviderSource) => {
    const other = counterpartOf(source);
    return other && !root.lock.has(source) && root.lock.has(other) ? other : source;
  };
  return requirementsOf(configs, inState.map(asLocked), sink);
}

/** Whether loam neither installs nor locks it, because its developer supplies it. */
export function isUnmanaged(root: RootModule, source: ProviderSource): boolean {
  return root.devOverrides.has(shortSource(source)) || reattachEndpoint(root.env, source) !== undefined;
}

export function warnOfOverrides({ devOverrides }: RootModule, sink: Diagnostics): void {
  if (devOverrides.size === 0) return;
  const list = [...devOverrides].map(([source, folder]) => `  - ${source} in ${folder}`).join('\n');
  sink.warn(
    'Provider development overrides are in effect',
    `The CLI configuration replaces these providers with local builds, whatever the lock file says:\n${list}\n\n` +
      'A state that such a build writes may not be readable by any release.',
  );
}

export function warnOfUnmanaged({ env }: RootModule, sources: readonly ProviderSource[], sink: Diagnostics): void {
  const running = sources.filter((source) => reattachEndpoint(env, source) !== undefined).map(shortSource);
  if (running.length === 0) return;
  const detail = `TF_REATTACH_PROVIDERS says that these are already running, so init neither installs them nor changes their locks: ${running.join(', ')}.`;
  sink.warn('Unmanaged providers are in effect', detail);
}

import { join } from 'node:path';
import { copyModuleHere } from '../../adapters/install/index.ts';
import { Diagnostics, Failure } from '../../base/index.ts';
import type { ProviderSource } from '../../model/addrs/index.ts';
import { writeAtomically, remove } from '../../system/files/index.ts';
import type { InitStep } from '../events.ts';
import { policyFolders } from '../policy/folders.ts';
import { hasConfigFiles, loadRootConfig } from '../root/configuration.ts';
import { rememberRegistry } from '../root/registries.ts';
import { RootModule } from '../root/root-module.ts';
import { DEFAULT_TEST_DIRECTORY } from '../root/test-modules.ts';
import { noteTofuFiles } from '../root/tofu-files.ts';
import { type InitBackendOptions, initBackend } from './backend.ts';
import { installContext } from './install-context.ts';
import { initProviders } from './providers.ts';
import { loadSources, installSources, rootsOf, settleHosts } from './sources.ts';
import { providersWithoutBackend } from './state-providers.ts';
import { commitRegistryChoice } from './team-settings.ts';

export interface InitRequest extends Partial<InitBackendOptions> {
  /** False leaves the backend as it is. */
  readonly backend?: boolean | undefined;
  /** False installs no modules. */
  readonly modules?: boolean | undefined;
  /** A module to copy into the folder first. */
  readonly fromModule?: string | undefined;
  /** Folders to record as the only source of providers. A list of empty names removes the record. */
  readonly pluginDirs?: readonly string[] | undefined;
  readonly upgrade?: boolean | undefined;
  /** Fetches each provider again, even if it is installed or cached. */
  readonly reinstall?: boolean | undefined;
  readonly isLockFileReadonly?: boolean | undefined;
  readonly testDirectory?: string | undefined;
  /** Folders of policies, beside those of `loam.hcl`. */
  readonly policies?: readonly string[] | undefined;
}

/** Installs the modules and providers that a root module needs, and sets up its backend. */
export async function init(root: RootModule, request: InitRequest): Promise<void> {
  const { sink, session } = root;
  const { upgrade = false, isLockFileReadonly: isReadonly = false, testDirectory = DEFAULT_TEST_DIRECTORY } = request;
  const announce = (step: InitStep): void => session.notify({ type: 'init', step });
  refuseConflicts(request);
  const context = installContext(root, request.overrides);

  if (request.fromModule) {
    announce('copying-configuration');
    await copyModuleHere(request.fromModule, context);
  }
  if (!hasConfigFiles(root)) return announce('empty');
  rememberChoices(root, request);

  const inBackend = request.backend === false ? undefined : await setUpBackend(root, request);
  if (sink.hasErrors) return;

  const folders = policyFolders(root, request);
  const policies =
    folders.length > 0 ? (await import('../policy/install-policies.ts')).installPolicies(root, folders) : undefined;
  const onStart = (): void => announce(upgrade ? 'upgrading-modules' : 'modules');
  const sources = await (request.modules === false
    ? loadSources(root, { testDirectory }, sink)
    : installSources(root, { testDirectory, upgrade, onStart, admit: policies?.admitModule }, context, sink));
  if (sink.hasErrors) return;

  const inState = inBackend ?? (await providersWithoutBackend(root, sources.config));

  announce('providers');
  const configs = rootsOf(await settleHosts(root, sources, inState, { testDirectory }));
  await policies?.admitProviders(configs, upgrade);
  const lockFile = await initProviders(
    { root, context, configs, inState, upgrade, isReadonly, reinstall: request.reinstall },
    sink,
  );
  noteTofuFiles(root, sources.config);
  if (sink.hasErrors) return;
  const { registry, sharedInit } = root.options;
  if (registry && !isReadonly && !sharedInit) commitRegistryChoice(root, registry);
  if (lockFile !== 'kept') announce(`lock-file-${lockFile}`);
  announce('done');
}

/** Gives the providers that the state names. It needs the root module alone, and so comes before the others are installed. */
async function setUpBackend(root: RootModule, request: InitRequest): Promise<ProviderSource[] | undefined> {
  // The load with every module gives the warnings.
  const found = new Diagnostics();
  const config = await loadRootConfig(root, { skipChildren: true }, found);
  if (found.hasErrors) return void root.sink.addAll(found.list);
  root.session.notify({ type: 'init', step: 'backend' });
  const { overrides = [], reconfigure = false, forceCopy = false, migrateState = false } = request;
  return initBackend(root, config, { overrides, reconfigure, forceCopy, migrateState: migrateState || forceCopy });
}

function rememberChoices(root: RootModule, { pluginDirs = [] }: InitRequest): void {
  if (root.options.registry) rememberRegistry(root, root.options.registry);
  const file = join(root.dataDir, 'plugin_path');
  if (pluginDirs.some(Boolean)) writeAtomically(file, JSON.stringify(pluginDirs, null, 2));
  else if (pluginDirs.length > 0) remove(file);
}

function refuseConflicts({ upgrade, isLockFileReadonly, reconfigure, migrateState, forceCopy }: InitRequest): void {
  if (upgrade && isLockFileReadonly)
    throw new Failure('The -upgrade flag conflicts with -lockfile=readonly.', 'Upgrading has to write the lock file.');
  if (reconfigure && (migrateState || forceCopy)) {
    const detail = 'Use -migrate-state to copy the state to the new backend, or -reconfigure to leave it behind.';
    throw new Failure('The -migrate-state and -reconfigure options are mutually-exclusive', detail);
  }
}

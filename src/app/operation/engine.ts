import { statSync } from 'node:fs';
import { whyNoBackend } from '../../adapters/backend/index.ts';
import { forwardSlashes, type InstalledProvider } from '../../adapters/install/index.ts';
import { pluginFactory, type PluginFactory } from '../../adapters/plugin/index.ts';
import { builtinProvisioners } from '../../adapters/provision/index.ts';
import { entryOf } from '../../base/index.ts';
import {
  Neighbours,
  ProviderPool,
  type ConfigVerdicts,
  storedProviders,
  type EngineContext,
  type Upstreams,
} from '../../core/engine/index.ts';
import type { Timings } from '../../core/profile/index.ts';
import { builtinFunctions, terraformProviderFunctions } from '../../language/functions/index.ts';
import { BUILTIN_PROVIDER, type ProviderSource } from '../../model/addrs/index.ts';
import type { Config } from '../../model/config/index.ts';
import { builtinProvider, type ProviderFactory, type RemoteStateReader } from '../../model/provider/index.ts';
import type { State } from '../../model/state/index.ts';
import { remoteStateReader } from '../backend/remote-state.ts';
import { railsOf } from '../guards/rails.ts';
import { loggingEvents, providerLog } from '../log.ts';
import { checkDependencies } from '../root/dependencies.ts';
import { functionHost } from '../root/function-host.ts';
import { peerOf } from '../root/peer.ts';
import { RootModule } from '../root/root-module.ts';
import { currentWorkspace } from '../root/workspace.ts';
import { usesDataStore } from './data-store.ts';
import { checkParallelism, pacingOf, StoredDurations, widthOf, type Parallelism } from './pacing.ts';

export const DEFAULT_ROOT_PARALLELISM = 4;

/** A recursive run ends a root module's providers between its plan and its apply. They need not be asked twice. */
const VERDICTS = new WeakMap<RootModule, ConfigVerdicts>();
/** Root modules and test runs work side by side, and often on one account. */
const NEIGHBOURS = new Neighbours();

export interface EngineOptions {
  /** How many objects may be worked on at once. */
  readonly parallelism?: Parallelism;
  /** Which modules to show deprecation warnings for. The default is all. */
  readonly deprecations?: EngineContext['deprecations'];
}

export interface EngineRequest extends EngineOptions {
  readonly config: Config;
  /** More configurations whose providers are needed, like the helper modules of tests. */
  readonly alsoFor?: readonly Config[] | undefined;
  /** Its objects may need providers that the configuration no longer names. */
  readonly state?: State | undefined;
  readonly emit?: EngineContext['emit'] | undefined;
  readonly timings?: Timings | undefined;
  readonly upstreams?: Upstreams | undefined;
  /** In place of reading another state straight from its backend. */
  readonly readRemoteState?: RemoteStateReader | undefined;
  readonly isValidating?: boolean | undefined;
  /** The command needs the schemas alone, so no provider is started ahead of need. */
  readonly onlySchemas?: boolean | undefined;
}

export interface EngineAccess {
  readonly context: EngineContext;
  readonly installed: ReadonlyMap<ProviderSource, InstalledProvider>;
  readonly factories: ReadonlyMap<ProviderSource, ProviderFactory>;
}

/** Checks the dependencies and readies the providers, and ends them whatever `use` does. Undefined if the check failed. */
export async function withEngine<T>(
  root: RootModule,
  request: EngineRequest,
  use: (access: EngineAccess) => Promise<T> | T,
): Promise<T | undefined> {
  const { sink, session } = root;
  const { config, state, isValidating, timings, parallelism } = request;
  checkParallelism(parallelism);
  const inState = state ? storedProviders(state).map(({ source }) => source) : [];
  const installed = await checkDependencies(
    root,
    [config, ...(request.alsoFor ?? [])],
    { inState, isValidating: isValidating ?? false },
    sink,
  );
  if (sink.hasErrors) return undefined;

  const plugins = new Map(Array.from(installed.values(), (one) => [one.source, pluginOf(root, one)]));
  if (!request.onlySchemas) for (const plugin of plugins.values()) plugin.warmUp();
  session.beforeEngine?.();
  const builtin = builtinProvider({
    readRemoteState: request.readRemoteState ?? remoteStateReader(root, config),
    whyNoBackend,
    hasStore: usesDataStore([config, ...(request.alsoFor ?? [])], state),
    functions: terraformProviderFunctions,
  });
  const factories = new Map<ProviderSource, ProviderFactory>([...plugins, [BUILTIN_PROVIDER, builtin]]);
  if (timings) for (const [source, factory] of factories) factories.set(source, timings.watch(source, factory));
  const providers = new ProviderPool(
    factories,
    entryOf(VERDICTS, root, (): ConfigVerdicts => new Map()),
  );
  const { stop, cancel } = session.trapInterrupts();
  const endPlugins = (): Promise<unknown> => Promise.all(Array.from(plugins.values(), (plugin) => plugin.closeAll()));
  const onCancel = (): void => void endPlugins();
  cancel.addEventListener('abort', onCancel);
  const durations = new StoredDurations(root);
  try {
    const context: EngineContext = {
      config,
      schemas: await providers.schemas(),
      providers,
      provisioners: builtinProvisioners(root.machine),
      workspace: currentWorkspace(root),
      cwd: forwardSlashes(session.cwd),
      functions: (options) => builtinFunctions(functionHost({ cwd: root.dir, home: session.home, ...options })),
      parallelism: widthOf(parallelism),
      pacing: pacingOf(parallelism, durations, stop, NEIGHBOURS),
      stop,
      emit: loggingEvents(root, request.emit ?? (() => undefined)),
      stopwatch: timings,
      upstreams: request.upstreams,
      rails: railsOf(root, stop),
      deprecations: request.deprecations,
      peer: peerOf(root),
      sink,
    };
    timings?.lap('check providers');
    return await use({ context, installed, factories });
  } finally {
    cancel.removeEventListener('abort', onCancel);
    durations.save(widthOf(parallelism));
    await Promise.all([providers.close(), endPlugins()]);
  }
}

/** A smaller provider describes itself in milliseconds, and some build their schema from the project's files. */
const MIN_BYTES_FOR_CACHED_SCHEMA = 50 * 2 ** 20;

function pluginOf(root: RootModule, { source, executable, packageHash }: InstalledProvider): PluginFactory {
  const isCached = packageHash !== undefined && statSync(executable).size >= MIN_BYTES_FOR_CACHED_SCHEMA;
  return pluginFactory({
    source,
    executable,
    packageHash: isCached ? packageHash : undefined,
    cacheDir: root.cacheDir,
    sharedSchemas: root.session.schemas,
    env: root.env,
    cwd: root.dir,
    log: providerLog(root, source),
  });
}

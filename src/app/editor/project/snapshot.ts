import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LOCK_FILE, MODULE_LOCK_FILE, OTHER_BUILDS_FILE } from '../../../adapters/install/index.ts';
import { Diagnostics, Failure, type Diagnostic, type Range } from '../../../base/index.ts';
import type { FunctionTable } from '../../../core/eval/index.ts';
import { allConfigs, type Config } from '../../../model/config/index.ts';
import { decodeSettings } from '../../../model/settings/index.ts';
import { ifPresent, realPath } from '../../../system/files/index.ts';
import { diagnosticOf } from '../../errors.ts';
import { checkoutLocator, loadRootConfig } from '../../root/configuration.ts';
import { RootModule } from '../../root/root-module.ts';
import type { Repository } from '../../root/repository.ts';
import { settingsPaths } from '../../root/settings.ts';
import { DEFAULT_TEST_DIRECTORY } from '../../root/test-modules.ts';
import type { Session } from '../../session.ts';
import { loadSuite, type Suite } from '../../test/suite.ts';
import type { Files } from './files.ts';
import { confinedFunctions } from './functions.ts';
import type { ParsedFile } from './parsed-file.ts';
import type { Plugins } from './plugins.ts';
import { providersOf, type Providers } from './providers.ts';

export interface SnapshotHost {
  readonly session: Session;
  readonly files: Files;
  readonly plugins: Plugins;
  repositoryOf(folder: string): Repository;
}

/** One root module at one moment, with its unsaved text. It is complete as far as the text allows. */
export interface Snapshot {
  readonly root: RootModule;
  readonly config: Config;
  readonly suite: Suite;
  readonly providers: Providers;
  readonly functions: FunctionTable;
  readonly files: ReadonlySet<ParsedFile>;
  /** What loading found, apart from syntax errors. */
  readonly problems: readonly Diagnostic[];
  /** No diagnostic inside these can be relied on. */
  readonly blindSpots: readonly Range[];
  /** The first use of the module in a folder. */
  configAt(folder: string): Config | undefined;
  folderOf(config: Config): string;
}

/** `previous` keeps the trees of unchanged files alive until this one has them. */
export async function takeSnapshot(host: SnapshotHost, dir: string, previous?: Promise<Snapshot>): Promise<Snapshot> {
  const kept = await previous?.catch(() => undefined);
  const [sink, files, blindSpots] = [new Diagnostics(), new Set<ParsedFile>(), [] as Range[]];
  const report = (error: unknown): void => sink.add(diagnosticOf(error, host.session));
  const repository = host.repositoryOf(dir);
  const functions = kept?.functions ?? confinedFunctions(dir, host.session.home, repository);
  const root = openRoot(host, dir, functions, files, sink);
  try {
    void root.lock;
  } catch (error) {
    report(error);
    root.assumeLock(new Map());
  }
  const includeQueries = host.files.open.some((path) => path.includes('.tfquery.'));
  const config = await loadRootConfig(root, { locator: checkoutLocator(root), includeQueries }, sink);
  const suite = await loadSuite(root, config, DEFAULT_TEST_DIRECTORY, sink, checkoutLocator).catch((error: unknown) => {
    report(error);
    return { files: [], helpers: [] };
  });
  const trees = [config, ...suite.helpers];
  const providers = await providersOf(root, trees, { plugins: host.plugins, repository, blindSpots }, sink);
  const folders = new Map(trees.flatMap(allConfigs).map((one) => [one, realPath(root.path(one.module.dir))]));
  const configs = new Map(Array.from(folders, ([one, folder]) => [folder, one] as const).reverse());
  for (const { broken } of files) blindSpots.push(...broken);
  return {
    root,
    config,
    suite,
    providers,
    functions,
    files,
    problems: sink.list,
    blindSpots,
    configAt: (folder) => configs.get(folder),
    folderOf: (one) => folders.get(one)!,
  };
}

/** `used` gets every file that is read through it. */
export function openRoot(
  { session, files }: Pick<SnapshotHost, 'session' | 'files'>,
  dir: string,
  functions: FunctionTable,
  used: Set<ParsedFile>,
  sink: Diagnostics,
): RootModule {
  const parsed = (path: string): ParsedFile | undefined => {
    const file = files.parsed(join(realPath(root.path(path, '..')), basename(path)));
    if (file) used.add(file);
    return file;
  };
  const sources = settingsPaths(dir).flatMap((path) => files.source(path) ?? []);
  const editor = {
    settings: decodeSettings(sources, sink),
    functions,
    parsed,
    namesIn: (folder: string) => files.namesIn(realPath(folder)),
  };
  const root = new RootModule({ ...session, cwd: dir }, dir, { editor });
  refuseSpecialFiles(root);
  return root;
}

/** These are read without a look at what they are, and a link to a pipe or a device would stall the server. */
function refuseSpecialFiles(root: RootModule): void {
  const inData = ['environment', 'loam/registry', 'modules/modules.json'].map((name) => join(root.dataDir, name));
  for (const name of [LOCK_FILE, OTHER_BUILDS_FILE, MODULE_LOCK_FILE, ...inData]) {
    if (ifPresent(() => statSync(root.path(name)))?.isFile() === false)
      throw new Failure('Failed to read file', `${name} is not a regular file.`);
  }
}

import { join } from 'node:path';
import {
  type Locator,
  Receipts,
  callRequest,
  installedModuleLocator,
  locateOrReport,
  readManifest,
  readModuleLock,
  parseModuleSource,
  localModuleDir,
} from '../../adapters/install/index.ts';
import type { Diagnostics } from '../../base/index.ts';
import { isConfigFileName, loadConfig, type Config, type LoadOptions } from '../../model/config/index.ts';
import { commonLoadOptions } from './load-options.ts';
import { RootModule } from './root-module.ts';
import { filesOnDisk, visibleNames } from './tofu-files.ts';

export interface ConfigOptions {
  /** Used in place of the root module's variables. */
  readonly rootVariable?: LoadOptions['rootVariable'];
  /** By default, modules are found through `modules.json`. */
  readonly locator?: Locator;
  readonly rootDir?: string;
  /** Loads the one folder, whose calls then have no children. */
  readonly skipChildren?: boolean;
  readonly includeQueries?: boolean;
}

/** The configuration on disk. After errors it is a partial tree. */
export function loadRootConfig(root: RootModule, options: ConfigOptions, sink: Diagnostics): Promise<Config> {
  // Read now, so that a mistake in it stops every command, whichever settings that one needs.
  void root.settings;
  let locator = options.locator;
  const common = commonLoadOptions(root);
  const loadOptions: LoadOptions = {
    ...common,
    files: filesOnDisk(root),
    rootDir: options.rootDir ?? '.',
    includeQueries: options.includeQueries,
    keepsGoing: root.options.editor !== undefined,
    locate: (request, own) =>
      options.skipChildren
        ? Promise.resolve(undefined)
        : locateOrReport((locator ??= installedLocator(root)), callRequest(request), own),
    rootVariable: options.rootVariable ?? common.rootVariable,
  };
  return loadConfig(loadOptions, sink);
}

export function installedLocator({ dir: cwd, dataDir }: RootModule): Locator {
  const manifest = readManifest(join(dataDir, 'modules'));
  return installedModuleLocator({ cwd, manifest, lock: readModuleLock(cwd), receipts: new Receipts(dataDir) });
}

export function hasConfigFiles(root: RootModule): boolean {
  return visibleNames(root, '.').some(isConfigFileName);
}

/** Local modules need no `init`, so that a fresh checkout can be examined. */
export function checkoutLocator(root: RootModule): Locator {
  const installed = installedLocator(root);
  return async (request) => {
    const source = parseModuleSource(request.source, request.versionConstraint !== undefined);
    return source.kind === 'local'
      ? { dir: localModuleDir(root.dir, request.parentDir, source.path) }
      : installed(request);
  };
}

import { isAbsolute, posix } from 'node:path';
import { type Locator, forwardSlashes } from '../../adapters/install/index.ts';
import { Failure, type Diagnostics } from '../../base/index.ts';
import { checkOverrides, loadTestFile, type TestFile } from '../../core/test-runner/index.ts';
import type { Config } from '../../model/config/index.ts';
import { isFolder } from '../../system/files/index.ts';
import { installedLocator } from '../root/configuration.ts';
import { RootModule } from '../root/root-module.ts';
import { loadTestModules, testFiles } from '../root/test-modules.ts';
import { filesOnDisk } from '../root/tofu-files.ts';

export interface Suite {
  readonly files: readonly TestFile[];
  /** The modules that runs name. */
  readonly helpers: readonly Config[];
}

export function normalPath(path: string): string {
  return posix.normalize(forwardSlashes(path)).replace(/(?<=.)\/$/, '');
}

/** Reads and checks the test files of a root module. */
export async function loadSuite(
  root: RootModule,
  config: Config,
  testDirectory: string,
  sink: Diagnostics,
  locatorOf: (root: RootModule) => Locator = installedLocator,
): Promise<Suite> {
  checkTestDirectory(root, testDirectory, sink);
  const paths = testFiles(root, testDirectory);
  if (paths.length === 0) return { files: [], helpers: [] };
  const modules = await loadTestModules(root, testDirectory, locatorOf(root), sink);
  const files = paths.flatMap((path) => {
    const helper = (run: string) => modules.find((one) => one.path === path && one.run === run)?.config;
    return loadTestFile(path, { root: config, helper, files: filesOnDisk(root) }, sink) ?? [];
  });
  if (!sink.hasErrors) for (const file of files) checkOverrides(file, config, sink);
  return { files, helpers: modules.map(({ config }) => config) };
}

function checkTestDirectory(root: RootModule, folder: string, sink: Diagnostics): void {
  if (isAbsolute(folder) || /^\.\.(\/|$)/.test(normalPath(folder))) {
    throw new Failure(
      'Invalid testing directory',
      '-test-directory must be a relative path that stays inside the root module.',
    );
  }
  if (folder !== 'tests' && !isFolder(root.path(folder))) {
    sink.warn(
      'Test directory does not exist',
      `There is no folder at ${folder}, so only the test files beside the configuration count.`,
    );
  }
}

import { resolve } from 'node:path';
import { methodFor } from '../../adapters/install/index.ts';
import { init, type InitRequest } from '../../app/init/init.ts';
import { defineCommand } from '../command.ts';
import { folderArguments } from '../file-arguments.ts';
import {
  IGNORE_REMOTE_VERSION,
  INPUT,
  JSON_INTO,
  LOCK,
  REGISTRY,
  TEST_DIRECTORY,
  VARS,
  WARN,
  POLICIES,
} from '../flag-groups.ts';
import { choiceFlag, listFlag, switchFlag, textFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';
import { RECURSIVE, recursiveSelection } from '../root-flags.ts';

const FLAGS = {
  backend: switchFlag('Leave the backend as it is.', true),
  cloud: switchFlag(undefined, true),
  'backend-config': listFlag('FILE|KEY=VALUE', "Add to the backend block's settings. Repeatable."),
  reconfigure: switchFlag('Use the backend as now configured, and copy no state to it.'),
  'migrate-state': switchFlag('Copy the existing state to the backend as now configured.'),
  'force-copy': switchFlag('Like -migrate-state, with every question answered yes.'),
  'from-module': textFlag('SOURCE', 'First copy this module into the folder, which must be empty.'),
  get: switchFlag('Do not install modules.', true),
  'plugin-dir': listFlag('DIR', 'Install providers from this folder and nowhere else. Repeatable.'),
  upgrade: switchFlag('Select the newest allowed version of every module and provider.'),
  reinstall: switchFlag('Fetch each provider again, even if it is installed or cached.'),
  lockfile: choiceFlag(['readonly'], 'Install what is locked, and never write the lock file.'),
  json: switchFlag('Print a stream of JSON messages, one a line.'),
  ...JSON_INTO,
  ...POLICIES,
  ...INPUT,
  ...LOCK,
  ...REGISTRY,
  ...IGNORE_REMOTE_VERSION,
  ...TEST_DIRECTORY,
  ...VARS,
  ...WARN,
  ...RECURSIVE,
};

export const command = defineCommand({
  description:
    'Installs the modules and providers that the configuration needs, and sets up its backend. It is always safe to run again, and it repairs whatever is broken in .terraform.',
  usage: '[DIR...]',
  maxArgs: Infinity,
  flags: FLAGS,
  jsonStream: true,
  async run(invocation) {
    const { flags, host } = invocation;
    host.failOnInterrupt('Interrupted. To finish, run "loam init" again.');
    const folders = flags['plugin-dir'].filter(Boolean);
    const methods = folders.map((folder) => methodFor('filesystem_mirror', resolve(host.cwd, folder)));
    const root = openRoot(invocation, { methods: folders.length > 0 ? methods : undefined });
    const selection = recursiveSelection(invocation);
    const request: InitRequest = {
      backend: flags.backend && flags.cloud,
      overrides: flags['backend-config'],
      reconfigure: flags.reconfigure,
      migrateState: flags['migrate-state'],
      forceCopy: flags['force-copy'],
      modules: flags.get,
      fromModule: flags['from-module'],
      upgrade: flags.upgrade,
      reinstall: flags.reinstall,
      isLockFileReadonly: flags.lockfile === 'readonly',
      pluginDirs: flags['plugin-dir'],
      testDirectory: flags['test-directory'],
      policies: folderArguments(host, flags.policies),
    };
    await (selection
      ? (await import('../../app/roots/init-roots.ts')).initRoots(root, selection, request)
      : init(root, request));
  },
});

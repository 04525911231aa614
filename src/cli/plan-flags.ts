import { resolve } from 'node:path';
import { checkParallelism, type Parallelism } from '../app/operation/pacing.ts';
import type { RunOptions } from '../app/operation/operation.ts';
import {
  type PlanRequest,
  conflictingModes,
  misplacedMinimalRefresh,
  planRequest,
  type PlanChoices,
} from '../app/operation/plan-request.ts';
import { Failure } from '../base/index.ts';
import { readText } from '../system/files/index.ts';
import type { Invocation } from './command.ts';
import { folderArguments } from './file-arguments.ts';
import { INPUT, JSON_INTO, LEGACY, LOCK, VARS, WARN, POLICIES, LINT } from './flag-groups.ts';
import { choiceFlag, integerFlag, type Flag, listFlag, switchFlag } from './flags.ts';
import type { Host } from './host.ts';

export const SELECT = {
  target: listFlag(
    'ADDRESS',
    'Plan only this module, resource or instance, and what it depends on. Takes patterns, like module.app[*].aws_instance.*. Repeatable.',
  ),
  'target-file': listFlag('FILE', 'Like -target, for each address in a file.'),
  exclude: listFlag(
    'ADDRESS',
    'Leave out this module, resource or instance, and what depends on it. Takes patterns. Repeatable.',
  ),
  'exclude-file': listFlag('FILE', 'Like -exclude, for each address in a file.'),
};

export const PLANNING = {
  destroy: switchFlag('Plan to destroy everything.'),
  'refresh-only': switchFlag('Plan only to bring the state up to date with the real objects.'),
  refresh: switchFlag('Do not read the real objects first. Faster, but blind to outside changes.', true),
  'minimal-refresh': switchFlag('Read only the objects that the configuration would change.'),
  replace: listFlag('ADDRESS', 'Replace this instance even if nothing calls for it. Takes patterns. Repeatable.'),
  ...SELECT,
  invoke: listFlag('ADDRESS', 'Run this action, and change nothing else.'),
  converge: switchFlag('Leave what has an unknown count, for_each or provider for a later round, instead of failing.'),
};

export const PLAN = {
  ...PLANNING,
  protect: listFlag(
    'PATTERN',
    'Fail if the plan would destroy or replace a match, like **.aws_db_instance.*. Repeatable.',
  ),
  'allow-destroy': listFlag(
    'ADDRESS',
    'Let the plan destroy or replace this, although it is protected. With -recursive, write ROOT:ADDRESS. Repeatable.',
  ),
  ...POLICIES,
  'override-policy': listFlag('NAME', 'Go on although this mandatory_overridable policy fails. Repeatable.'),
  ...LINT,
};

export const PARALLELISM: Flag<Parallelism> = {
  help: 'Work on at most this many objects at once. By default that is 10, but the refresh finds its own pace. With auto, all work does.',
  sample: '=N|auto',
  isSwitch: false,
  initial: undefined,
  read(text) {
    const number = integerFlag(undefined, 0).read(text, 0);
    return text === 'auto' ? { value: text } : 'value' in number ? number : { expected: 'a whole number, or auto' };
  },
};

export const RUN = {
  ...VARS,
  ...INPUT,
  ...LOCK,
  parallelism: PARALLELISM,
  json: switchFlag('Print a stream of JSON messages.'),
  ...JSON_INTO,
  profile: switchFlag('Say at the end where the time went, and what a higher -parallelism would gain.'),
  concise: switchFlag('Leave out the lines about refreshing and reading.'),
  'show-sensitive': switchFlag('Show sensitive values.'),
  deprecation: choiceFlag(
    ['module:all', 'module:local', 'module:none'],
    'Which modules to show deprecation warnings for.',
  ),
  ...WARN,
  ...LEGACY,
};

const DEPRECATIONS = { 'module:all': undefined, 'module:local': 'local', 'module:none': 'none' } as const;
/** They shape how a local plan is shown, so a remote run cannot honour them. */
const DISPLAY_FLAGS = ['concise', 'summary', 'show-sensitive'];

export function planRequestOf({ flags, host }: Invocation<typeof PLAN>): PlanRequest {
  if (flags.destroy && flags['refresh-only']) throw conflictingModes();
  if (flags['minimal-refresh'] && !flags.refresh) throw misplacedMinimalRefresh();
  return planRequest({
    ...selectionOf({ flags, host }),
    mode: flags.destroy ? 'destroy' : flags['refresh-only'] ? 'refresh-only' : 'normal',
    refresh: !flags.refresh ? 'none' : flags['minimal-refresh'] ? 'changed' : 'all',
    replace: flags.replace,
    protect: flags.protect,
    allowDestroy: flags['allow-destroy'],
    policies: folderArguments(host, flags.policies),
    overridePolicies: flags['override-policy'],
    lint: flags.lint,
    invoke: flags.invoke,
    converge: flags.converge,
  });
}

export function selectionOf({ flags, host }: Pick<Invocation<typeof SELECT>, 'flags' | 'host'>): PlanChoices {
  return {
    targets: [...flags.target, ...flags['target-file'].flatMap((file) => addressesIn(host, 'target', file))],
    exclude: [...flags.exclude, ...flags['exclude-file'].flatMap((file) => addressesIn(host, 'exclude', file))],
  };
}

export function runOptionsOf({ flags, given }: Invocation<typeof RUN>): RunOptions {
  checkParallelism(flags.parallelism);
  return {
    parallelism: flags.parallelism,
    profile: flags.profile,
    deprecations: flags.deprecation && DEPRECATIONS[flags.deprecation],
    localOnlyOptions: given.flatMap(({ name }) => (DISPLAY_FLAGS.includes(name) ? `-${name}` : [])),
  };
}

function addressesIn(host: Host, flag: 'target' | 'exclude', file: string): string[] {
  const text = readText(resolve(host.cwd, file));
  if (text === undefined)
    throw new Failure({ code: 'invalid-address-file', summary: `Invalid -${flag}-file` }, `${file} does not exist.`);
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  // Planning everything is the opposite of what an empty list of targets asks for.
  if (lines.length === 0 && flag === 'target') throw new Failure('Invalid -target-file', `${file} lists no address.`);
  return lines;
}

// The flags that choose root modules.
import { DEFAULT_ROOT_PARALLELISM } from '../app/operation/engine.ts';
import type { RootSelection } from '../app/roots/selection.ts';
import { Failure } from '../base/index.ts';
import type { Invocation } from './command.ts';
import { textFlag, listFlag, integerFlag, switchFlag, type FlagValues } from './flags.ts';

export const CHANGED_SINCE = {
  'changed-since': textFlag('REF', 'Take only what has changed since this git revision, and what lies downstream.'),
};

export const SHARD = {
  shard: textFlag('I/N', 'Take part I of N. Root modules that read each other stay in one part.'),
};

export const ROOT_CHOICE = {
  only: listFlag('NAME', 'Take only this root module, as "loam roots" names it. Repeatable.'),
  environment: textFlag('NAME', 'Take only this environment of the root blocks in loam.hcl.'),
  ...CHANGED_SINCE,
  ...SHARD,
};

const ROOT_PARALLELISM = {
  'root-parallelism': integerFlag(
    `Work on at most this many root modules at once. The default is ${DEFAULT_ROOT_PARALLELISM}.`,
    DEFAULT_ROOT_PARALLELISM,
  ),
};

export const RECURSIVE = {
  recursive: switchFlag('Work on every root module in or under the folders, or under the current one.'),
  ...ROOT_CHOICE,
  ...ROOT_PARALLELISM,
};

/** Undefined without `-recursive`, and then the flags that need it are refused. `folders` are refused too. */
export function recursiveSelection(
  invocation: Invocation,
  folders: readonly string[] = invocation.args,
): RootSelection | undefined {
  const { flags, given } = invocation;
  if (flags.recursive) return rootSelection(invocation, folders);
  const misplaced = given.find(({ name }) => name in ROOT_CHOICE);
  if (misplaced)
    throw new Failure('Conflicting options', `-${misplaced.name} chooses among root modules, so it needs -recursive.`);
  if (folders.length === 0) return undefined;
  const hint = folders.some((word) => word.startsWith('-'))
    ? 'Options go before the arguments.'
    : 'Folders go with -recursive. To work in one other folder, put -chdir=DIR before the command.';
  throw new Failure('Too many command line arguments', hint);
}

export function rootSelection(invocation: Invocation, folders: readonly string[]): RootSelection {
  const flags = invocation.flags as Partial<FlagValues<typeof RECURSIVE>>;
  if (folders.some((word) => word.startsWith('-')))
    throw new Failure('Too many command line arguments', 'Options go before the folders.');
  return {
    folders,
    only: flags.only,
    environment: flags.environment,
    changedSince: flags['changed-since'],
    shard: flags.shard === undefined ? undefined : shardOf(flags.shard),
    rootParallelism: flags['root-parallelism'],
  };
}

function shardOf(text: string): NonNullable<RootSelection['shard']> {
  const [index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new Failure(
    'Failed to parse command-line flags',
    `-shard takes a part and the number of parts, from 1/3 to 3/3 for three, not "${text}".`,
  );
}

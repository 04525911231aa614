import type { Command } from './command.ts';

export interface CommandEntry {
  /** A subcommand's name has its group's before it, like `state list`. */
  readonly name: string;
  readonly synopsis: string;
  /** Other spellings of the name's last word. */
  readonly aliases?: readonly string[];
  /** Listed first in help. */
  readonly isMain?: boolean;
  readonly isHidden?: boolean;
  /** Absent for a group that does nothing itself. */
  readonly load?: () => Promise<{ command: Command }>;
}

const WORKSPACE_COMMANDS: readonly CommandEntry[] = [
  { name: 'workspace', synopsis: 'Keep several states for one configuration' },
  { name: 'workspace delete', synopsis: 'Delete a workspace', load: () => import('./commands/workspace-delete.ts') },
  { name: 'workspace list', synopsis: 'List the workspaces', load: () => import('./commands/workspace-list.ts') },
  {
    name: 'workspace new',
    synopsis: 'Make a workspace and select it',
    load: () => import('./commands/workspace-new.ts'),
  },
  { name: 'workspace select', synopsis: 'Select a workspace', load: () => import('./commands/workspace-select.ts') },
  {
    name: 'workspace show',
    synopsis: 'Print the current workspace',
    load: () => import('./commands/workspace-show.ts'),
  },
];

export const COMMANDS: readonly CommandEntry[] = [
  {
    name: 'init',
    synopsis: 'Install modules and providers, and set up the backend',
    isMain: true,
    load: () => import('./commands/init.ts'),
  },
  { name: 'test', synopsis: 'Run the tests in .tftest.hcl files', load: () => import('./commands/run-tests.ts') },
  { name: 'lsp', synopsis: 'Run the language server, for an editor', load: () => import('./commands/lsp.ts') },
  ...WORKSPACE_COMMANDS,
  // Their name before Terraform 0.10.
  ...WORKSPACE_COMMANDS.map((entry) => ({
    ...entry,
    name: entry.name.replace('workspace', 'env'),
    isHidden: entry.name === 'workspace',
  })),
  {
    name: 'force-unlock',
    synopsis: 'Remove the lock that a dead run left',
    load: () => import('./commands/force-unlock.ts'),
  },
  { name: 'state push', synopsis: 'Replace the state with a file', load: () => import('./commands/state-push.ts') },
  {
    name: 'state find',
    synopsis: 'Find the object that has an id, ARN or name',
    load: () => import('./commands/state-find.ts'),
  },
  {
    name: 'roots',
    synopsis: 'List the root modules of a repository, in order',
    load: () => import('./commands/roots.ts'),
  },
  { name: 'drift', synopsis: 'Show what was changed outside', load: () => import('./commands/drift.ts') },
  { name: 'doctor', synopsis: 'Check that the project will work in CI', load: () => import('./commands/doctor.ts') },
  {
    name: 'get',
    synopsis: 'Install the modules that the configuration calls',
    load: () => import('./commands/get.ts'),
  },
  { name: 'login', synopsis: 'Get and save a token for a host', load: () => import('./commands/login.ts') },
  { name: 'logout', synopsis: 'Forget the saved token for a host', load: () => import('./commands/logout.ts') },
  {
    name: 'modules',
    synopsis: 'List the modules that the configuration calls',
    load: () => import('./commands/modules.ts'),
  },
  {
    name: 'modules lock',
    synopsis: 'Record the exact contents of each remote module',
    load: () => import('./commands/modules-lock.ts'),
  },
  { name: 'policy', synopsis: 'Work with policies' },
  {
    name: 'policy test',
    synopsis: 'Run the tests in .policytest.hcl files',
    load: () => import('./commands/policy-test.ts'),
  },
  {
    name: 'providers',
    synopsis: 'Show which providers are required, and by what',
    load: () => import('./commands/providers.ts'),
  },
  {
    name: 'providers lock',
    synopsis: 'Record provider checksums for other platforms',
    load: () => import('./commands/providers-lock.ts'),
  },
  {
    name: 'providers mirror',
    synopsis: 'Download the providers into a mirror folder',
    load: () => import('./commands/providers-mirror.ts'),
  },
  {
    name: 'providers schema',
    synopsis: 'Print the schemas of the providers as JSON',
    load: () => import('./commands/providers-schema.ts'),
  },
  { name: 'fmt', synopsis: 'Rewrite files in the canonical style', load: () => import('./commands/fmt.ts') },
  { name: 'metadata', synopsis: 'Describe the language for tools' },
  {
    name: 'metadata functions',
    synopsis: 'Describe the built-in functions',
    load: () => import('./commands/metadata-functions.ts'),
  },
  {
    name: 'version',
    synopsis: 'Show the versions of loam and the providers',
    load: () => import('./commands/version.ts'),
  },
  { name: 'validate', synopsis: 'Check the configuration', isMain: true, load: () => import('./commands/validate.ts') },
  {
    name: 'plan',
    synopsis: 'Show the changes that the configuration calls for',
    isMain: true,
    load: () => import('./commands/plan.ts'),
  },
  { name: 'apply', synopsis: 'Make the changes', isMain: true, load: () => import('./commands/apply.ts') },
  {
    name: 'destroy',
    synopsis: 'Destroy everything in the state',
    isMain: true,
    load: () => import('./commands/destroy.ts'),
  },
  { name: 'console', synopsis: 'Try out expressions', load: () => import('./commands/console.ts') },
  { name: 'graph', synopsis: 'Show what depends on what', load: () => import('./commands/graph.ts') },
  { name: 'import', synopsis: 'Put an existing object into the state', load: () => import('./commands/import.ts') },
  { name: 'push', synopsis: 'No longer supported', isHidden: true, load: () => import('./commands/push.ts') },
  { name: 'taint', synopsis: 'Mark an instance to be replaced', load: () => import('./commands/taint.ts') },
  { name: 'untaint', synopsis: 'Take the tainted mark off an instance', load: () => import('./commands/untaint.ts') },
  {
    name: 'state identities',
    synopsis: 'Print the identities of the instances',
    load: () => import('./commands/state-identities.ts'),
  },
  {
    name: 'state mv',
    synopsis: 'Give objects another address',
    aliases: ['move'],
    load: () => import('./commands/state-mv.ts'),
  },
  {
    name: 'state replace-provider',
    synopsis: 'Hand resources to another provider',
    load: () => import('./commands/state-replace-provider.ts'),
  },
  {
    name: 'state rm',
    synopsis: 'Forget objects without destroying them',
    aliases: ['remove'],
    load: () => import('./commands/state-rm.ts'),
  },
  { name: 'state show', synopsis: 'Show one instance', load: () => import('./commands/state-show.ts') },
  { name: 'query', synopsis: 'Find existing objects with list blocks', load: () => import('./commands/query.ts') },
  { name: 'output', synopsis: 'Print the outputs', load: () => import('./commands/output.ts') },
  {
    name: 'refresh',
    synopsis: 'Bring the state up to date with the real objects',
    load: () => import('./commands/refresh.ts'),
  },
  { name: 'show', synopsis: 'Show the state or a saved plan', load: () => import('./commands/show.ts') },
  { name: 'why', synopsis: 'Trace a planned change to its first cause', load: () => import('./commands/why.ts') },
  { name: 'recovery', synopsis: 'Settle what a run that was cut short has left' },
  {
    name: 'recovery adopt',
    synopsis: 'Put an object that was set aside into the state',
    load: () => import('./commands/recovery-adopt.ts'),
  },
  {
    name: 'recovery claim',
    synopsis: 'Recover a run that used another address for this state',
    load: () => import('./commands/recovery-claim.ts'),
  },
  {
    name: 'recovery drop',
    synopsis: 'Forget objects that were set aside',
    load: () => import('./commands/recovery-drop.ts'),
  },
  {
    name: 'recovery list',
    synopsis: 'List the objects that were set aside',
    load: () => import('./commands/recovery-list.ts'),
  },
  { name: 'state', synopsis: 'Inspect and change the state' },
  {
    name: 'state list',
    synopsis: 'List the resource instances',
    aliases: ['ls'],
    load: () => import('./commands/state-list.ts'),
  },
  {
    name: 'state history',
    synopsis: 'List the recent states kept on this machine',
    load: () => import('./commands/state-history.ts'),
  },
  {
    name: 'state restore',
    synopsis: 'Bring back a state from the history',
    load: () => import('./commands/state-restore.ts'),
  },
  { name: 'state pull', synopsis: 'Print the state as JSON', load: () => import('./commands/state-pull.ts') },
];

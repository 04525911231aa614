// The blocks of tests, policies and `loam.hcl`.
import { DYNAMIC, mapOf, NUMBER } from '../../../language/values/index.ts';
import type { FileKind } from '../project/file-kinds.ts';
import { CONDITION, LIST, LOCALS, MODULE_FILE, PROVIDER_BLOCK, QUERY_FILE, SOURCE, VARIABLE } from './module-shapes.ts';
import { choice, flag, shape, text, typed, type Members, type Shape } from './shape.ts';

const OBJECT = mapOf(DYNAMIC);
const DURING: Members = { override_during: choice('From when the values are known.', 'plan', 'apply') };
const override = (what: string, key: string): Shape =>
  shape(`Puts values in place of ${what}.`, {
    'target!': 'Its address.',
    [key]: typed(OBJECT, 'The values.'),
    ...DURING,
  });
const OVERRIDES: Members = {
  override_resource: override('a resource', 'values'),
  override_data: override('a data source', 'values'),
  override_ephemeral: override('an ephemeral resource', 'values'),
};
const MOCKED = shape('Values for every object of a type.', { defaults: typed(OBJECT, 'The values.'), ...DURING });
const MOCKS: Members = {
  'mock_resource type': MOCKED,
  'mock_data type': MOCKED,
  'mock_ephemeral type': MOCKED,
  ...OVERRIDES,
};
const SET_UP: Members = {
  variables: shape('Values for the variables of the module under test.'),
  ...OVERRIDES,
  override_module: override("a module's outputs", 'outputs'),
};
const PARALLEL: Members = { parallel: flag('Lets runs that do not depend on each other go at once.') };

const TEST_FILE = shape('', {
  'run name': shape('One plan or apply, with its assertions.', {
    command: choice('What it does.', 'apply', 'plan'),
    providers: typed(OBJECT, 'Which provider configurations it gets.'),
    expect_failures: typed(LIST, 'The objects whose conditions should fail.'),
    state_key: text('Runs with the same key share a state.'),
    skip_cleanup: flag('Leaves what it made.'),
    ...PARALLEL,
    assert: shape('Something that must hold afterwards.', CONDITION),
    module: shape('Runs another module.', SOURCE),
    plan_options: shape('How it plans.', {
      mode: choice('The kind of plan.', 'normal', 'refresh-only'),
      refresh: flag('Whether objects are read first.'),
      replace: typed(LIST, 'The objects to replace.'),
      target: typed(LIST, 'The only objects to plan.'),
    }),
    ...SET_UP,
  }),
  ...SET_UP,
  'variable name': VARIABLE,
  'provider name': PROVIDER_BLOCK,
  'mock_provider name': shape('A provider that makes up its answers.', {
    alias: text('Tells it from other configurations of the same provider.'),
    source: text('A folder of .tfmock.hcl files.'),
    ...DURING,
    ...MOCKS,
  }),
  test: shape('Settings for this file.', PARALLEL),
});

const RULES: Members = {
  filter: flag('Whether the policy applies.'),
  enforcement_level: choice('What a breach does.', '"mandatory"', '"mandatory_overridable"', '"advisory"'),
  locals: LOCALS,
  enforce: shape('One rule.', {
    'condition!': flag('What must be true.'),
    error_message: text('What to say when it is not.'),
    info_message: text('What to say in any case.'),
  }),
};

const POLICY_FILE = shape('', {
  'resource_policy target name': shape('Rules for the resources of a type.', {
    operations: typed(LIST, 'Which of "create", "update", "delete" and "no-op" it judges.'),
    ...RULES,
  }),
  'provider_policy target name': shape('Rules for a provider.', RULES),
  'module_policy target name': shape('Rules for the calls of a module.', RULES),
  locals: LOCALS,
  'input name': shape('A setting of these policies, read as input.NAME.', {
    'type!': VARIABLE.attributes.get('type')!.description!,
    default: 'Its value when none is given.',
    description: text('What it is for.'),
    sensitive: flag('Hides the value.'),
    nullable: flag('Whether it may be null.'),
  }),
  policy: shape('What these policies need.', {
    required_providers: shape('The source and versions of each provider.'),
    terraform_config: shape('The policy language.', { required_version: text('Which releases will do.') }),
  }),
});

const INPUTS = shape('Values for the inputs of the policies.');
const ATTRS: Members = { attrs: typed(OBJECT, 'Its attributes.') };
const JUDGED: Members = {
  ...ATTRS,
  meta: typed(OBJECT, 'What a policy reads as meta.'),
  expect_failure: flag('Whether a policy should refuse it.'),
  inputs: INPUTS,
};

const POLICY_TEST_FILE = shape('', {
  policytest: shape('Settings for this file.', { targets: typed(LIST, 'The policy files under test.') }),
  inputs: INPUTS,
  locals: LOCALS,
  'resource type name': shape('A resource to judge.', {
    ...JUDGED,
    prior_attrs: typed(OBJECT, 'Its attributes before the change.'),
    skip: flag('Lets policies find it, without judging it.'),
  }),
  'provider type name': shape('A provider to judge.', JUDGED),
  'module type name': shape('A module call to judge.', JUDGED),
  'data type name': shape('A data source that policies can read.', ATTRS),
});

const ENVIRONMENT: Members = {
  workspace: text('The workspace to use.'),
  var_files: typed(LIST, 'Variable files for every run.'),
  backend_config: typed(LIST, 'What init takes as -backend-config.'),
  env: typed(OBJECT, 'Environment variables.'),
};
const TOOLS = ['"terraform"', '"opentofu"'];

const SETTINGS_FILE = shape('', {
  registry: choice('The public registry to download from.', ...TOOLS),
  peer: choice('The tool to follow where the two differ.', ...TOOLS),
  state_history: flag("Whether each machine keeps the state's recent snapshots."),
  policies: typed(LIST, 'Folders of policies that every plan must pass.'),
  lint: typed(LIST, 'The lint rules to apply, like ["all"].'),
  'root folder': shape('How recursive commands run a root module.', {
    ...ENVIRONMENT,
    after: typed(LIST, 'The folders that are applied first.'),
    stored_reads: typed(LIST, 'The terraform_remote_state blocks that always get the stored outputs.'),
    'environment name': shape('One way to run the folder.', ENVIRONMENT),
  }),
  'resources pattern': shape('Guard rails for the objects that fit a pattern.', {
    protect: flag('Refuses a plan that would destroy or replace one.'),
    ignore_changes: typed(LIST, 'The attributes whose changes cause no update.'),
    concurrency: typed(NUMBER, 'How many may be worked on at once.'),
    retry: shape('Tries a failed operation again.', {
      'errors!': typed(LIST, 'Regular expressions for the errors.'),
      attempts: typed(NUMBER, 'How many tries in all.'),
    }),
  }),
});

export const FILE_SHAPES: Readonly<Record<FileKind, Shape>> = {
  module: MODULE_FILE,
  query: QUERY_FILE,
  variables: shape(''),
  test: TEST_FILE,
  mock: shape('', MOCKS),
  policy: POLICY_FILE,
  'policy-test': POLICY_TEST_FILE,
  settings: SETTINGS_FILE,
};

// The blocks of `.tf` files, with a line about each member.
import { DYNAMIC, listOf, mapOf, NUMBER } from '../../../language/values/index.ts';
import { choice, flag, shape, text, typed, type Members } from './shape.ts';

export const LIST = listOf(DYNAMIC);
const TYPES = [
  'string',
  'number',
  'bool',
  'any',
  'list(string)',
  'set(string)',
  'map(string)',
  'object({})',
  'tuple([])',
];

export const CONDITION: Members = {
  'condition!': flag('What must be true.'),
  'error_message!': text('What to say when it is not.'),
};
const FOR_EACH: Members = { for_each: 'A map, or a set of strings: one instance for each member.' };
const REPETITION: Members = { count: typed(NUMBER, 'How many instances there are.'), ...FOR_EACH };
const DEPENDS_ON: Members = { depends_on: typed(LIST, 'What must come first, although nothing here refers to it.') };
const PROVIDER: Members = { provider: 'The provider configuration to use, like aws.west.' };
const ENABLED: Members = { enabled: flag('Whether the one instance exists. Terraform does not have this.') };
const CHECKED: Members = {
  ...ENABLED,
  precondition: shape('A rule that is checked before the object is planned.', CONDITION),
  postcondition: shape('A rule that is checked on the result, which is self.', CONDITION),
};
const READ_ONLY: Members = {
  ...REPETITION,
  ...PROVIDER,
  ...DEPENDS_ON,
  lifecycle: shape('Rules for this block.', CHECKED),
};
const CONNECTION = shape('How provisioners reach the machine.');
const PROVISIONING: Members = {
  connection: CONNECTION,
  'provisioner type': shape('Runs something after the object is made, or before it is destroyed.', {
    when: choice('When it runs.', 'create', 'destroy'),
    on_failure: choice('What a failure does to the apply.', 'fail', 'continue'),
    connection: CONNECTION,
  }),
};
const DESTROY: Members = { destroy: flag('False forgets the object instead of destroying it.') };
const LIFECYCLE = shape('How the object is changed and replaced.', {
  create_before_destroy: flag('Makes the replacement before the old object goes.'),
  prevent_destroy: flag('Refuses a plan that would destroy it.'),
  ignore_changes: typed(LIST, 'The attributes whose changes cause no update, or the word all.'),
  replace_triggered_by: typed(LIST, 'The resources or attributes whose changes replace it.'),
  ...DESTROY,
  ...CHECKED,
  action_trigger: shape('Invokes actions around a change.', {
    'events!': typed(LIST, 'When, like [after_create].'),
    'actions!': typed(LIST, 'The actions, in order.'),
    condition: flag('Whether to invoke them.'),
    on_failure: choice('What a failure does.', 'halt', 'taint', 'continue'),
  }),
});
const DATA = shape('Reads something that is managed elsewhere.', READ_ONLY);
const CONFIG: Members = { config: shape('The arguments that the provider defines.') };
const DESCRIBED: Members = {
  description: text('What it is for.'),
  type: choice('Which values it takes.', ...TYPES),
  sensitive: flag('Hides the value in plans and logs. The state still has it.'),
  ephemeral: flag('Keeps the value out of plans and the state.'),
  deprecated: text('A warning for those who still use it.'),
};

export const VARIABLE = shape('An input of this module, read as var.NAME.', {
  ...DESCRIBED,
  default: 'Its value when none is given.',
  nullable: flag('False puts the default in place of null.'),
  const: flag('Its value must be known before planning.'),
  validation: shape('A rule for the value.', CONDITION),
});

export const PROVIDER_BLOCK = shape('The settings of a provider.', {
  alias: text('Tells it from other configurations of the same provider.'),
  ...FOR_EACH,
});

export const SOURCE: Members = {
  'source!': text('A folder, a registry address or a URL.'),
  version: text('Which versions of a registry module will do.'),
};

export const LOCALS = shape('Named values, read as local.NAME.');

export const DYNAMIC_BLOCK = shape('Makes one nested block for each member of a collection.', {
  'for_each!': 'The collection.',
  iterator: 'The name of the member, in place of the type of the block.',
  labels: typed(LIST, 'The labels of each block.'),
  content: shape('The body of each block.'),
});

const SETTINGS = shape('What this module needs, and where its state is.', {
  required_version: text('Which releases of Terraform may run it.'),
  required_providers: shape('The source and versions of each provider.'),
  'backend type': shape('Where the state is kept.'),
  cloud: shape('Keeps the state in HCP Terraform, or a service like it.'),
  'provider_meta provider': shape('What this module tells a provider about itself.'),
  encryption: shape('Encrypts the state and plans. Terraform does not have this.', {
    'key_provider type name': shape('Where a key comes from.'),
    'method type name': shape('A cipher, with its keys.'),
    state: shape('How the state is encrypted.'),
    plan: shape('How saved plans are encrypted.'),
    remote_state_data_sources: shape('How other states are decrypted.'),
  }),
});

export const REQUIRED_PROVIDER = shape('', {
  source: text('Its address, like "hashicorp/aws".'),
  version: text('Which versions will do, like "~> 6.0".'),
  configuration_aliases: typed(LIST, 'The further configurations that a caller must pass.'),
});

const SHARED: Members = { 'variable name': VARIABLE, locals: LOCALS, 'provider name': PROVIDER_BLOCK };

export const MODULE_FILE = shape('', {
  ...SHARED,
  'resource type name': shape('An object that is made, changed and destroyed.', {
    ...READ_ONLY,
    lifecycle: LIFECYCLE,
    ...PROVISIONING,
  }),
  'data type name': DATA,
  'ephemeral type name': shape('Something that exists only during a run, and is never stored.', READ_ONLY),
  'action type name': shape('Something to do that leaves no object.', { ...REPETITION, ...PROVIDER, ...CONFIG }),
  'output name': shape('A result of this module.', {
    'value!': 'The result.',
    ...DESCRIBED,
    ...DEPENDS_ON,
    precondition: shape('A rule that is checked before the value is used.', CONDITION),
  }),
  'module name': shape('Uses another module.', {
    ...SOURCE,
    ...REPETITION,
    ...DEPENDS_ON,
    providers: typed(mapOf(DYNAMIC), 'Which provider configurations it gets.'),
    ignore_nested_deprecations: flag('Silences warnings about what the module itself uses.'),
    lifecycle: shape('Rules for this call.', ENABLED),
  }),
  terraform: SETTINGS,
  'check name': shape('Rules that warn, and stop nothing.', {
    'data type name': DATA,
    assert: shape('One rule.', CONDITION),
  }),
  moved: shape('Keeps an object whose address has changed.', {
    'from!': 'The old address.',
    'to!': 'The new address.',
  }),
  removed: shape('Says what becomes of an object whose block is gone.', {
    'from!': 'Its address.',
    lifecycle: shape('Whether it is destroyed.', DESTROY),
    ...PROVISIONING,
  }),
  import: shape('Brings an existing object into the state.', {
    'to!': 'The address that it gets.',
    id: text('Its id, as the provider spells it.'),
    identity: 'Its identity, in place of an id.',
    ...FOR_EACH,
    ...PROVIDER,
  }),
});

export const QUERY_FILE = shape('', {
  ...SHARED,
  'list type name': shape('Searches for existing objects.', {
    ...REPETITION,
    ...PROVIDER,
    ...DEPENDS_ON,
    include_resource: flag('Gives each whole object, and not only its identity.'),
    limit: typed(NUMBER, 'The most results to give.'),
    ...CONFIG,
  }),
});

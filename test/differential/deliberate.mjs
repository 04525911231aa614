// The differences that docs/compatibility.md lists, and how to know each. `at` is where it shows.
// One that `hidesAll` changes so much that the rest of its step cannot be compared.
import { messagesOf, stateFacts } from './facts.mjs';

const ANYWHERE = /^/;
const OUTPUTS = /^(state\.outputs|plan\.output_changes|text\.Changes to Outputs)/;

const DATA_SOURCES = /^state\.objects.*\.(scripted_lookup|terraform_remote_state)\./;

const errorsOf = ({ planStatus, applyStatus, test }) =>
  [planStatus, applyStatus, test].flatMap((one) => one?.errors ?? []);
const changesOf = ({ plan }) => Object.values(plan?.changes ?? {});
const flagOf = ({ step }, name) => step.flags.find((flag) => flag.split('=')[0] === name);
const isRefreshOrDestroy = (context) => flagOf(context, '-refresh-only') || flagOf(context, '-destroy');
const items = ({ theirs = [], ours = [] }) => [theirs, ours].flat();
const typeChanged = ({ type, previous_address }) => previous_address && !previous_address.includes(`${type}.`);

function changeAt({ path }, facts) {
  const isThere = ({ address }) =>
    path.includes(`.${address}.`) || path.includes(`.${address} `) || path.includes(` ${address} `);
  return [...changesOf(facts), ...Object.values(facts.plan?.drift ?? {})]
    .filter(isThere)
    .sort((a, b) => b.address.length - a.address.length)[0];
}

/** loam destroys the same object, with or without a `[0]` on one of its modules. */
function differsOnlyInCount({ address, change }, { ours }) {
  const bare = (text) => text.replace(/(module\.\w+)\[0\]/g, '$1');
  return changesOf(ours).some(
    (one) =>
      one.address !== address && bare(one.address) === bare(address) && one.change.before?.id === change.before?.id,
  );
}

const PLANNING = [
  {
    reason: 'Terraform finds a cycle',
    hidesAll: true,
    when: (_, { theirs, ours }) => errorsOf(theirs).includes('Cycle') && (ours.plan || ours.test),
  },
  {
    reason: 'Terraform crashes',
    hidesAll: true,
    when: (_, { theirSeen: { plan, apply, test } }) =>
      [plan, apply, test].some((one) => one?.stderr.includes('TERRAFORM CRASH')),
  },
  {
    reason: 'a plan that fails in both reports more or less',
    at: /^(planStatus\.(errors|warnings)|test\.warnings)/,
    when: (_, { theirs, ours }) => errorsOf(theirs).some((one) => errorsOf(ours).includes(one)),
  },
  {
    reason: 'moves that contradict each other are refused for another reason',
    at: /^(planStatus|test)\.(errors|warnings)/,
    when: (_, { theirs, ours }) => [theirs, ours].every((one) => errorsOf(one).some((text) => /move/i.test(text))),
  },
  {
    reason: 'Terraform refuses a refresh whose only changes are unknown outputs',
    hidesAll: true,
    when: (_, context) =>
      flagOf(context, '-refresh-only') && errorsOf(context.theirs).includes('Cannot apply non-applyable plan'),
  },
  {
    reason: 'Terraform cannot import an overridden object that has an identity',
    hidesAll: true,
    when: (_, { theirs, step }) =>
      step.isTest && errorsOf(theirs).some((one) => one.endsWith("didn't return an identity")),
  },
  {
    reason: 'Terraform refreshes an overridden object into unknown values',
    hidesAll: true,
    when: (_, { theirSeen }) => theirSeen.test?.stdout.includes('during refresh: The returned state contains unknown'),
  },
  {
    reason: 'moves are not checked against an overridden module',
    hidesAll: true,
    when: (_, { theirs, source }) =>
      source.includes('override_module') && theirs.test?.errors.includes('Moved object still exists'),
  },
  {
    reason: 'a destroy keeps a removed object',
    hidesAll: true,
    when: (_, context) =>
      flagOf(context, '-destroy') && changesOf(context.ours).some(({ change }) => change.actions[0] === 'forget'),
  },
  {
    reason: 'Terraform cannot refresh past a missing instance',
    hidesAll: true,
    when: (_, context) =>
      isRefreshOrDestroy(context) && errorsOf(context.theirs).includes('Invalid index') && context.ours.plan,
  },
  {
    reason: 'Terraform would apply a refresh or a destroy that changes nothing',
    at: /^(planStatus\.code|plan\.applyable)/,
    when: (_, context) =>
      isRefreshOrDestroy(context) && context.ours.planStatus.code === 0 && context.theirs.planStatus.code === 2,
  },
  {
    reason: 'a data source gains or loses a count outside the target',
    hidesAll: true,
    when: (_, { theirSeen: { plan }, ours }) =>
      !errorsOf(ours).includes('Moved resource instances excluded by targeting') &&
      plan?.stderr.includes('Moved resource instances excluded') &&
      !/^ +-target="(?!(module\..*)?data\.)/m.test(plan.stderr),
  },
  {
    reason: 'a target may depend on a block that has moved',
    hidesAll: true,
    when: (_, { theirSeen: { plan }, ours }) => {
      const asked = [...(plan?.stderr.matchAll(/^ +-target="(?!(?:module\..*)?data\.)(.*)"$/gm) ?? [])];
      const moved = changesOf(ours).flatMap(({ address, previous_address: from }) => (from ? [address, from] : []));
      return asked.length > 0 && asked.every(([, target]) => moved.some((address) => address.startsWith(target)));
    },
  },
  {
    reason: 'Terraform reads an object that moves to another type with the wrong schema',
    hidesAll: true,
    when: (_, { theirs, ours }) => errorsOf(theirs).includes('Invalid resource instance data in state') && ours.plan,
  },
  {
    reason: 'Terraform reports a move to another type as drift',
    at: /^(plan\.drift|text\.# .* has (changed|moved))/,
    when: (found, { theirs }) =>
      (found.path.includes('scripted_other') || found.ours === undefined) &&
      Object.values(theirs.plan.drift).some(typeChanged),
  },
  {
    reason: 'Terraform cannot show a plan that leaves out an object of an older schema',
    at: /^(plan\.|(plan|apply)Status\.warnings)/,
    when: (_, { theirSeen }) => /schema version 0 .* does not match/.test(theirSeen.show?.stderr),
  },
  {
    reason: 'a move to another type keeps the sensitive marks',
    at: /^(plan\.(changes|drift).*_sensitive|text\.#|state\.objects.*sensitive_attributes)/,
    when: (found, { step }) =>
      step.features.has('move to another type') &&
      found.path.includes('scripted_other') &&
      (found.ours === true || /sensitive/.test(JSON.stringify(found.ours)) || found.theirs?.length === 0),
  },
  {
    reason: 'Terraform marks anew what a move to another type has unmarked',
    hidesAll: true,
    at: /^text\.#.*scripted_other/,
    when: ({ theirs }, { step }) =>
      step.features.has('move to another type') && theirs?.some((line) => line.includes('will be marked as sensitive')),
  },
  {
    reason: 'a check that -target leaves out lists no instances',
    at: /^plan\.checks.*\.1$/,
    when: (found, context) => flagOf(context, '-target') && items(found).every((one) => one.endsWith(' unknown')),
  },
  {
    reason: 'a check in a module with no instances passes under -target too',
    at: /^plan\.checks\.module\..*\.0$/,
    when: ({ path, theirs, ours }, context) =>
      flagOf(context, '-target') &&
      theirs === 'unknown' &&
      ours === 'pass' &&
      !context.ours.plan.checks[path.slice('plan.checks.'.length, -2)][1]?.length,
  },
  {
    reason: 'Terraform unmarks an ignored secret when it replaces',
    at: /after_sensitive/,
    when: (found, { source, ours }) =>
      found.ours === true && source.includes('ignore_changes') && changeAt(found, ours).change.actions.length === 2,
  },
  {
    reason: 'a destroy shows the stored outputs',
    at: /^(plan\.output_changes|text\.Changes to Outputs)/,
    when: (_, context) => flagOf(context, '-destroy'),
  },
  {
    reason: 'a targeted destroy keeps the stored outputs',
    at: OUTPUTS,
    when: (_, context) =>
      flagOf(context, '-destroy') &&
      JSON.stringify(context.ours.state.outputs).length === JSON.stringify(stateFacts(context.before).outputs).length,
  },
  {
    reason: 'Terraform works out an output from some targeted instances',
    at: OUTPUTS,
    when: (_, context) => flagOf(context, '-target')?.includes('['),
  },
  {
    reason: 'Terraform skips a planned change under -target',
    hidesAll: true,
    at: /^(state|applied)/,
    when: (_, context) => flagOf(context, '-target') && context.theirs.applyStatus?.code === 0 && skipsChange(context),
  },
  {
    reason: 'Terraform deletes an orphan that -target does not name',
    hidesAll: true,
    at: /^plan\.changes/,
    when: ({ theirs, ours }, context) =>
      !ours &&
      theirs?.action_reason === 'delete_because_no_module' &&
      flagOf(context, '-target') &&
      !theirs.address.startsWith(flagOf(context, '-target').slice('-target='.length)),
  },
  {
    reason: 'a module gains or loses a count',
    hidesAll: true,
    at: /^plan\.changes/,
    when: ({ theirs }, context) =>
      (theirs?.action_reason === 'delete_because_no_module' &&
        changesOf(context.ours).some((one) => one.previous_address === (theirs.previous_address ?? theirs.address))) ||
      (flagOf(context, '-destroy') && theirs?.module_address && differsOnlyInCount(theirs, context)),
  },
];

const STORING = [
  {
    reason: 'under -target, other check blocks are run',
    at: /^(plan\.checks\.(module\..*)?check\.|(plan|apply)Status\.warnings)/,
    when: (found, context) =>
      flagOf(context, '-target') &&
      (found.path.startsWith('plan.') || items(found).every((text) => text.startsWith('Check block assertion'))),
  },
  {
    reason: 'a refresh keeps the result of a data source that it cannot read',
    hidesAll: true,
    at: DATA_SOURCES,
    when: (found, context) => !found.theirs && flagOf(context, '-refresh-only') && isKept(found, context),
  },
  {
    reason: 'a targeted run keeps the result of a data source that it does not name',
    at: DATA_SOURCES,
    when: (found, context) => !found.theirs && flagOf(context, '-target') && isKept(found, context),
  },
  {
    reason: "after a failure, an output does not wait for a check's data source",
    at: /^state\.outputs/,
    when: (_, { theirs, ours }) =>
      ours.applyStatus?.code === 1 &&
      changesOf(theirs).some(({ module_address, name }) => module_address && name.endsWith('_check')),
  },
  {
    reason: 'Terraform marks a dynamic block as well as its arguments',
    at: /(_sensitive\.\w+\.\d+|sensitive_attributes)$/,
    when: ({ path, theirs, ours }, { source }) =>
      source.includes('dynamic "') &&
      (path.startsWith('state')
        ? ours.length === 0 &&
          theirs.every((one) => /^\[[^[]*"(rule|member)"\},\{"type":"index".*"number"\}\}\]$/.test(one))
        : theirs === true && ours?.key === true && ours.value === true),
  },
  {
    reason: 'Terraform checks the postcondition of an object that it failed to create',
    at: /^applyStatus\.errors/,
    when: (found, { ours }) => items(found).join() === 'Invalid index' && errorsOf(ours).includes('Cannot create'),
  },
  {
    reason: 'a block that is gone is no dependency',
    at: /^state\.objects.*dependencies$/,
    when: ({ theirs, ours }, { source }) =>
      !ours?.length && theirs.every((address) => !source.includes(`"${address.split('.').slice(-2).join('" "')}"`)),
  },
  {
    reason: 'a targeted run keeps the stored provider of what it leaves',
    at: /^state\.objects.*\.provider$/,
    when: (found, context) =>
      flagOf(context, '-target') && (flagOf(context, '-destroy') || !changeAt(found, context.ours)),
  },
  {
    reason: 'a check that an apply or a target does not reach gives no verdict',
    at: /^(apply|plan)Status\.warnings/,
    when: (found, context) =>
      items(found).every((text) => text.startsWith('Check block assertion')) &&
      ((found.path.startsWith('apply') && context.ours.applyStatus.code === 1) ||
        (flagOf(context, '-target') && changesOf(context.theirs).some(({ name }) => name.endsWith('_check')))),
  },
  {
    reason: 'an applied refresh does not say that a check waits for an apply',
    at: /^applyStatus\.warnings/,
    when: (found, context) =>
      flagOf(context, '-refresh-only') && items(found).join() === 'Check block assertion known after apply',
  },
  {
    reason: 'an object that fails to be deleted keeps its own identity and private data',
    at: /^state\.objects.*\.(identity|private)$/,
    when: (found, { ours }) => found.ours !== undefined && errorsOf(ours).includes('Cannot delete'),
  },
  {
    reason: "a target that reads a module leaves out its checks' data sources",
    at: /^(plan\.(changes|checks)|text\.#|state\.objects).*(_check\b|check\.)/,
    when: (found, context) =>
      flagOf(context, '-target') && (found.ours === undefined || found.path.startsWith('state')),
  },
  {
    reason: 'an object that fails to be deleted keeps its sensitive marks',
    at: /^state\.objects.*sensitive_attributes$/,
    when: (found, { ours }) => found.theirs.length === 0 && errorsOf(ours).includes('Cannot delete'),
  },
  {
    reason: 'create_before_destroy is stored wherever it spreads',
    at: /^state\.objects.*create_before_destroy$/,
    when: (found, { source }) => found.ours === true && source.includes('create_before_destroy'),
  },
  {
    reason: 'an import whose replacement fails keeps its dependencies',
    at: /^(state|applied)/,
    when: (_, { ours }) =>
      ours.applyStatus?.code === 1 &&
      changesOf(ours).some(({ change }) => change.importing && change.actions[0] !== 'no-op'),
  },
  {
    reason: "a check's data source is not read after a failure",
    at: /^state\.objects.*_check\[\]$/,
    when: (_, { ours }) => ours.applyStatus?.code === 1,
  },
  {
    reason: "after a failure, a replaced object's deletion does not wait for a check's data source",
    at: /^applied\.delete |^state\.objects.* deposed$/,
    when: ({ path, theirs, ours }, context) =>
      context.ours.applyStatus?.code === 1 &&
      (path.startsWith('applied') ? theirs : ours) === undefined &&
      changesOf(context.theirs).some(({ name }) => name.endsWith('_check')),
  },
  {
    reason: "a test's clean-up refreshes first",
    at: /^applied\.delete/,
    when: (_, { step }) => step.isTest && step.features.has('drift'),
  },
  {
    reason: 'a destroy that fails keeps the data sources',
    at: DATA_SOURCES,
    when: (found, context) => !found.theirs && flagOf(context, '-destroy') && context.ours.applyStatus?.code === 1,
  },
  {
    reason: "a check's data source is no dependency of what reads its module",
    at: /^state\.objects.*dependencies$/,
    when: (found) => items(found).every((address) => address.endsWith('_check')),
  },
  {
    reason: 'each call about an object has its own identity and private data',
    at: /^(applied|proposed)\.(create|delete)/,
    when: (found) => found.theirs && found.ours && items(found).every((field) => /^(identity|private)=/.test(field)),
  },
];

/** Whether a text that is marked as sensitive also stands in the object without that mark. */
function repeatsSecret({ before, after, before_sensitive, after_sensitive }) {
  const texts = (value, mask) => {
    if (typeof value === 'string') return [{ text: value, isMarked: mask === true }];
    return Object.entries(value ?? {}).flatMap(([key, member]) => texts(member, mask === true || mask?.[key]));
  };
  const all = texts([before, after], [before_sensitive, after_sensitive]);
  const secrets = all.filter(({ text, isMarked }) => isMarked && text.length >= 8);
  return all.some(({ text, isMarked }) => !isMarked && secrets.some((secret) => text.includes(secret.text)));
}

const PRINTING = [
  {
    reason: 'an identity belongs to the object that exists',
    at: /^plan\.changes\..*\.change\.(before|after)_identity/,
    when: (found, { ours }) =>
      / \d{8}\.change/.test(found.path) || !['update', 'no-op'].includes(changeAt(found, ours)?.change.actions[0]),
  },
  {
    reason: 'a secret is hidden where Terraform prints it',
    at: /^text\./,
    when: (found, { source, before }) =>
      (source + before).includes('"terraform_') &&
      /sensitive\(|\$\{var\.secret|"value": "(input|defaults)"/.test(source + before) &&
      found.ours?.some((line) => line.includes('(sensitive value')),
  },
  {
    reason: 'a computed attribute that repeats a secret is hidden',
    at: /^text\.#/,
    when: (found, { ours }) =>
      found.ours?.length > 0 &&
      found.ours.every((line) => /\(sensitive value\)|# At least one attribute|# so its contents/.test(line)) &&
      repeatsSecret(changeAt(found, ours)?.change ?? {}),
  },
  {
    reason: 'an empty string is told from null',
    at: /^text\.#/,
    when: (found, { ours, theirs }) => {
      // The lines of an imported object that is replaced come under a warning, not under its address.
      const changes = found.path.includes('# Warning:')
        ? changesOf(ours).filter(({ change }) => change.importing)
        : [changeAt(found, ours) ?? changeAt(found, theirs) ?? {}];
      return changes.some(
        ({ type, change }) => type?.startsWith('scripted') && /[:[,]""[,\]}]/.test(JSON.stringify(change)),
      );
    },
  },
  {
    reason: 'Terraform draws a nested secret that goes away as an update',
    at: /^text\.#/,
    when: ({ theirs, ours }) =>
      ours &&
      theirs?.some((line) => line.includes('The value is unchanged')) &&
      ours.some((line) => /^ +[-+] \S+ += \(sensitive/.test(line)),
  },
  {
    reason: 'a null output that goes away is shown',
    at: /^text\.Changes to Outputs/,
    when: ({ theirs = [], ours = [] }) => theirs.length === 0 && ours.every((line) => /^ {2}- \w+ += null$/.test(line)),
  },
  {
    reason: 'an unset secret in a new block does not become sensitive',
    at: /^text\./,
    when: ({ theirs, ours }) =>
      ours?.length === 0 &&
      theirs?.every((line) => /^ {10,}# (.*will be marked as sensitive|display in UI.*is unchanged)/.test(line)),
  },
  {
    reason: 'an import by identity says which',
    at: /^text\.#/,
    when: (found) => items(found).length === 2 && found.ours?.[0]?.includes('(imported from {'),
  },
];

const isKept = ({ path }, { before }) => path.slice('state.objects.'.length) in stateFacts(before).objects;

function skipsChange({ theirs, theirSeen }) {
  const done = new Set(messagesOf(theirSeen.apply).map(({ hook }) => `${hook?.action} ${hook?.resource?.addr}`));
  return changesOf(theirs).some(({ address, change }) =>
    change.actions.some((action) => !['no-op', 'forget'].includes(action) && !done.has(`${action} ${address}`)),
  );
}

export function listedReason(found, context) {
  return [...PLANNING, ...STORING, ...PRINTING].find(
    ({ at = ANYWHERE, when }) => at.test(found.path) && when(found, context),
  );
}

import { compareText, type Peer, TERRAFORM_VERSION } from '../../base/index.ts';
import type { Json, Value } from '../../language/values/index.ts';
import type { Config } from '../../model/config/index.ts';
import type { Action, ActionInvocation, OutputChange, Plan, ResourceChange } from '../../model/plan/index.ts';
import { sortedByName } from '../../model/schema/index.ts';
import { verdictJson } from '../guard-notes.ts';
import { reportedDrift } from '../shown-changes.ts';
import { schemaOf, withSchemaMarks } from '../stored-value.ts';
import type { Schemas } from '../view.ts';
import { checksJson } from './checks.ts';
import { configurationJson } from './configuration.ts';
import { encoded, knownJson, pathJson, sensitiveMask, unknownMask, unlessEmpty } from './masks.ts';
import { ModuleTree, resourceFields } from './module-tree.ts';
import { isEmptyState, outputsJson, stateValuesJson } from './state.ts';

/** What `show -json` prints for a plan. */
export function planJson(
  plan: Plan,
  { config, schemas, peer }: { config: Config | undefined; schemas: Schemas; peer?: Peer | undefined },
): Json {
  const changeJson = (change: ResourceChange): Json => encoded(resourceChangeJson(change, schemas, peer));

  return {
    format_version: '1.2',
    terraform_version: TERRAFORM_VERSION,
    variables: byName([...plan.variables].map(([name, value]) => [name, { value: knownJson(value) }])),
    planned_values: plannedValues(plan, schemas),
    resource_drift: unlessEmpty(reportedDrift(plan).map(changeJson)),
    resource_changes: unlessEmpty(plan.changes.map(changeJson)),
    deferred_blocks: unlessEmpty(plan.deferred.map(({ address, reason }) => ({ address, reason }))),
    output_changes: byName(plan.outputs.map((output) => [output.name, outputChangeJson(output)])),
    action_invocations: unlessEmpty(plan.invocations.map(invocationJson)),
    prior_state: isEmptyState(plan.priorState) ? undefined : stateValuesJson(plan.priorState, schemas),
    configuration: config && configurationJson(config, schemas),
    relevant_attributes: unlessEmpty(
      plan.relevantAttributes.map(({ addr, path }) => ({ resource: addr.id, attribute: pathJson(path) })),
    ),
    checks: checksJson(plan.checks),
    policy_verdicts: plan.verdicts?.map(verdictJson),
    allowed_deletions: plan.allowedDeletions,
    timestamp: plan.timestamp,
    applyable: plan.applyable,
    complete: plan.complete,
    errored: plan.errored,
  };
}

function byName(entries: [string, Json][]): Json | undefined {
  return unlessEmpty(sortedByName(entries));
}

function plannedValues({ changes, outputs }: Plan, schemas: Schemas): Json {
  const tree = new ModuleTree();
  for (const change of changes.toSorted((a, b) => compareText(a.addr.id, b.addr.id))) {
    const { addr, action, after, afterIdentity } = change;
    if (action === 'delete' || change.deposed !== undefined) continue;
    const schema = schemaOf(schemas, change);
    const identity = identityJson(afterIdentity);
    tree.add(addr.module, {
      address: addr.id,
      ...resourceFields(change),
      schema_version: schema?.version ?? 0,
      values: after.isPresent && [...after.entries()].some(([, value]) => value.isKnown) ? knownJson(after) : undefined,
      sensitive_values: sensitiveMask(withSchemaMarks(after, schema?.block)),
      identity_schema_version: identity && (schema?.identity?.version ?? 0),
      identity,
    });
  }
  const kept = outputs.filter(({ action }) => action !== 'delete');
  return {
    outputs: outputsJson(kept.map(({ name, after, sensitive }) => [name, { value: after, sensitive }])),
    root_module: tree.json(),
  };
}

function resourceChangeJson(change: ResourceChange, schemas: Schemas, peer: Peer | undefined): Json {
  const { addr, before, after, importing } = change;
  const block = schemaOf(schemas, change)?.block;
  return {
    address: addr.id,
    previous_address: change.previousAddr?.id,
    module_address: addr.module.id || undefined,
    ...resourceFields(change),
    deposed: change.deposed,
    ignored_by_settings: change.ignored,
    change: {
      actions: actionsJson(change.action, peer),
      before: knownJson(before),
      after: after.isKnown ? knownJson(after) : undefined,
      after_unknown: after.isWhollyKnown ? {} : unknownMask(after),
      before_sensitive: sensitiveMask(withSchemaMarks(before, block)),
      after_sensitive: sensitiveMask(withSchemaMarks(after, block)),
      replace_paths: unlessEmpty((change.replacePaths ?? []).map(pathJson)),
      importing: importing && { id: importing.id, identity: identityJson(importing.identity) },
      generated_config: change.generatedConfig || undefined,
      before_identity: identityJson(change.beforeIdentity),
      after_identity: identityJson(change.afterIdentity),
    },
    action_reason: change.reason,
  };
}

export function identityJson(identity: Value | undefined): Json | undefined {
  return identity?.isPresent ? knownJson(identity) : undefined;
}

function actionsJson(action: Action, peer: Peer | undefined): Json {
  return action === 'create-then-forget' && peer === 'opentofu' ? ['forget', 'create'] : action.split('-then-');
}

function outputChangeJson({ action, before, after, sensitive }: OutputChange): Json {
  return {
    actions: [action],
    before: knownJson(before),
    after: after.isKnown ? knownJson(after) : undefined,
    after_unknown: !after.isWhollyKnown && unknownMask(after),
    before_sensitive: sensitive,
    after_sensitive: sensitive,
  };
}

function invocationJson({ addr, provider, config, trigger, caller }: ActionInvocation): Json {
  return {
    address: addr.id,
    type: addr.resource.type,
    name: addr.resource.name,
    config_values: config.isPresent ? knownJson(config) : undefined,
    config_sensitive: sensitiveMask(config),
    config_unknown: unknownMask(config),
    provider_name: provider.source,
    lifecycle_action_trigger: trigger && {
      triggering_resource_address: trigger.resource.id,
      action_trigger_event: eventName(trigger.event),
      action_trigger_block_index: trigger.blockIndex,
      actions_list_index: trigger.listIndex,
    },
    invoke_action_trigger: trigger ? undefined : { calling_resource_address: caller?.id },
  };
}

/** `after_create` is spelt `AfterCreate` in JSON. */
export function eventName(event: string): string {
  return event.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
}

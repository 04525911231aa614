import { formatKey, type ProviderConfigAddr } from '../addrs/index.ts';
import { checksToJson, pathToJson, stateToJson } from '../state/index.ts';
import type { Json, Value } from '../../language/values/index.ts';
import type { Plan, ResourceChange } from './plan.ts';
import { ValueWriter } from './value-table.ts';

export function planToJson(plan: Plan): Json {
  const values = new ValueWriter();
  const change = (one: ResourceChange): Json => changeToJson(one, values);
  return {
    mode: plan.mode,
    timestamp: plan.timestamp,
    variables: new Map(Array.from(plan.variables, ([name, value]) => [name, values.write(value)])),
    variable_origins: new Map(plan.variableOrigins),
    apply_time_variables: plan.applyTimeVariables,
    targets: plan.targets.map(({ id }) => id),
    excludes: plan.excludes.map(({ id }) => id),
    changes: plan.changes.map(change),
    drift: plan.drift.map(change),
    outputs: plan.outputs.map(({ name, action, before, after, sensitive }) => ({
      name,
      action,
      before: values.write(before),
      after: values.write(after),
      sensitive,
    })),
    invocations: plan.invocations.map(({ addr, config, trigger, caller, ...home }) => ({
      address: addr.id,
      provider: providerText(home),
      config: values.write(config),
      caller: caller?.id,
      trigger: trigger && {
        resource: trigger.resource.id,
        deposed: trigger.deposed,
        event: trigger.event,
        on_failure: trigger.onFailure,
        block: trigger.blockIndex,
        position: trigger.listIndex,
      },
    })),
    deferred: plan.deferred.map(({ address, reason }) => ({ address, reason })),
    relevant_attributes: plan.relevantAttributes.map(({ addr, path }) => ({
      address: addr.id,
      path: pathToJson(path),
    })),
    checks: checksToJson(plan.checks),
    prior_state: stateToJson({ state: plan.priorState, lineage: '', serial: 0, terraformVersion: '' }),
    prior_hidden: Array.from(plan.priorState.instances()).flatMap(({ addr, current }) =>
      current?.hiddenPaths?.length ? { address: addr.id, paths: current.hiddenPaths.map(pathToJson) } : [],
    ),
    owed_replacements: plan.owedReplacements?.map(({ id }) => id),
    secret_keys: plan.secretKeys,
    traced_secrets: plan.hasTracedSecrets,
    allowed_deletions: plan.allowedDeletions,
    verdicts: plan.verdicts?.map(({ policyPlace, ...rest }) => ({ ...rest, policy_place: policyPlace })),
    suggested_moves: plan.suggestedMoves?.map((move) => ({ ...move })),
    applyable: plan.applyable,
    complete: plan.complete,
    errored: plan.errored,
    types: values.types,
  };
}

function changeToJson(change: ResourceChange, values: ValueWriter): Json {
  const optional = (value: Value | undefined): Json | undefined => value && values.write(value);
  const { importing } = change;
  return {
    address: change.addr.id,
    previous_address: change.previousAddr?.id,
    deposed: change.deposed,
    provider: providerText(change),
    action: change.action,
    reason: change.reason,
    before: values.write(change.before),
    after: values.write(change.after),
    replace_paths: change.replacePaths?.map(pathToJson),
    before_identity: optional(change.beforeIdentity),
    after_identity: optional(change.afterIdentity),
    importing: importing && { id: importing.id, identity: optional(importing.identity), secret: importing.isSecret },
    generated_config: change.generatedConfig,
    private: change.private && Buffer.from(change.private).toString('base64'),
    stored_dependencies: change.storedDependencies,
    ignores: change.ignores?.map((steps) => steps.map((step) => (typeof step === 'object' ? [step.prefix] : step))),
    ignored: change.ignored,
  };
}

function providerText({
  provider,
  providerKey,
}: {
  provider: ProviderConfigAddr;
  providerKey: string | undefined;
}): string {
  return provider.id + formatKey(providerKey);
}

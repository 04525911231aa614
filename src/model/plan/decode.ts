import type { OnActionFailure } from '../../base/index.ts';
import { parseSelector, parseTargetText, targetInstance, type InstanceAddr, type Selector } from '../addrs/index.ts';
import {
  checksFromJson,
  JsonReader,
  parseProviderPlace,
  pathFromJson,
  stateFromJson,
  type State,
} from '../state/index.ts';
import { HIDDEN, markedPaths, markPaths, ValueError, type Json, type Value } from '../../language/values/index.ts';
import type { ActionInvocation, Deferral, OutputChange, Plan, PlanMode, ResourceChange, Verdict } from './plan.ts';
import { valueReader } from './value-table.ts';

type StoredStep = string | number | [prefix: string];
type ReadValue = (json: Json | undefined) => Value;

/** Throws a `ValueError`. The words for actions and reasons are trusted: the file's checksum has vouched for them. */
export function planFromJson(json: Json | undefined): Plan {
  const plan = new JsonReader(json, 'the plan');
  const value = valueReader(plan.list('types'));
  const origins = plan.raw('variable_origins') === undefined ? undefined : plan.object('variable_origins');
  const outputs = plan.objects('outputs').map((output) => ({
    name: output.text('name'),
    action: output.text('action') as OutputChange['action'],
    before: value(output.raw('before')),
    after: value(output.raw('after')),
    sensitive: output.flag('sensitive'),
  }));
  return {
    mode: plan.text('mode') as PlanMode,
    timestamp: plan.text('timestamp'),
    variables: new Map(Array.from(plan.object('variables').fields, ([name, given]) => [name, value(given)])),
    variableOrigins: origins && new Map(Array.from(origins.fields.keys(), (name) => [name, origins.text(name)])),
    applyTimeVariables: plan.texts('apply_time_variables'),
    targets: plan.texts('targets').map(target),
    excludes: plan.texts('excludes').map(target),
    changes: plan.objects('changes').map((change) => changeFromJson(change, value)),
    drift: plan.objects('drift').map((change) => changeFromJson(change, value)),
    outputs,
    invocations: plan.objects('invocations').map((invocation) => invocationFromJson(invocation, value)),
    deferred: plan
      .objects('deferred')
      .map((one) => ({ address: one.text('address'), reason: one.text('reason') as Deferral['reason'] })),
    relevantAttributes: plan
      .objects('relevant_attributes')
      .map((one) => ({ addr: instance(one.text('address')), path: pathFromJson(one.list('path')) })),
    checks: checksFromJson(plan.objects('checks')),
    priorState: priorStateOf(plan, outputs),
    owedReplacements: plan.texts('owed_replacements').map(instance),
    secretKeys: plan.texts('secret_keys'),
    hasTracedSecrets: plan.flag('traced_secrets'),
    allowedDeletions: ifStored(plan.texts('allowed_deletions')),
    verdicts: ifStored(plan.objects('verdicts').map(verdictFromJson)),
    suggestedMoves: ifStored(
      plan
        .objects('suggested_moves')
        .map((one) => ({ dir: one.text('dir'), from: one.text('from'), to: one.text('to') })),
    ),
    applyable: plan.flag('applyable'),
    complete: plan.flag('complete'),
    errored: plan.flag('errored'),
  };
}

function ifStored<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

function verdictFromJson(verdict: JsonReader): Verdict {
  return {
    policy: verdict.text('policy'),
    level: verdict.text('level') as Verdict['level'],
    result: verdict.text('result') as Verdict['result'],
    address: verdict.text('address'),
    message: verdict.text('message'),
    policyPlace: verdict.text('policy_place'),
    place: verdict.optionalText('place'),
  };
}

function priorStateOf(plan: JsonReader, outputs: readonly OutputChange[]): State {
  const { state } = stateFromJson(plan.raw('prior_state'));
  for (const entry of plan.objects('prior_hidden')) {
    const instance = state.get(entry.text('address'));
    const hiddenPaths = entry.list('paths').map(pathFromJson);
    if (instance?.current) state.put({ ...instance, current: { ...instance.current, hiddenPaths } });
  }
  // It already holds each output that is known, and an apply that changes none of them prints these.
  for (const { name, after } of outputs) {
    const output = state.outputs.get(name);
    if (output)
      state.outputs.set(name, { ...output, value: markPaths(output.value, markedPaths(after, 'hidden'), HIDDEN) });
  }
  return state;
}

function changeFromJson(change: JsonReader, value: ReadValue): ResourceChange {
  const optional = (json: Json | undefined): Value | undefined => (json === undefined ? undefined : value(json));
  const [previous, data] = [change.optionalText('previous_address'), change.optionalText('private')];
  const importing = change.raw('importing') === undefined ? undefined : change.object('importing');
  return {
    addr: instance(change.text('address')),
    previousAddr: previous === undefined ? undefined : instance(previous),
    deposed: change.optionalText('deposed'),
    ...parseProviderPlace(change.text('provider')),
    action: change.text('action') as ResourceChange['action'],
    reason: change.optionalText('reason') as ResourceChange['reason'],
    before: value(change.raw('before')),
    after: value(change.raw('after')),
    replacePaths: change.list('replace_paths').map(pathFromJson),
    beforeIdentity: optional(change.raw('before_identity')),
    afterIdentity: optional(change.raw('after_identity')),
    importing: importing && {
      id: importing.optionalText('id'),
      identity: optional(importing.raw('identity')),
      isSecret: importing.flag('secret'),
    },
    generatedConfig: change.optionalText('generated_config'),
    private: data ? Buffer.from(data, 'base64') : undefined,
    storedDependencies: change.texts('stored_dependencies'),
    ignores: ifStored(change.list('ignores') as StoredStep[][])?.map((steps) =>
      steps.map((step) => (typeof step === 'object' ? { prefix: step[0] } : step)),
    ),
    ignored: ifStored(change.texts('ignored')),
  };
}

function invocationFromJson(invocation: JsonReader, value: ReadValue): ActionInvocation {
  const trigger = invocation.raw('trigger') === undefined ? undefined : invocation.object('trigger');
  const caller = invocation.optionalText('caller');
  return {
    addr: instance(invocation.text('address')),
    ...parseProviderPlace(invocation.text('provider')),
    config: value(invocation.raw('config')),
    caller: caller === undefined ? undefined : instance(caller),
    trigger: trigger && {
      deposed: trigger.optionalText('deposed'),
      onFailure: trigger.optionalText('on_failure') as OnActionFailure | undefined,
      resource: instance(trigger.text('resource')),
      event: trigger.text('event') as NonNullable<ActionInvocation['trigger']>['event'],
      blockIndex: trigger.number('block'),
      listIndex: trigger.number('position'),
    },
  };
}

function target(text: string): Selector {
  const parsed = parseSelector(text);
  if (!parsed) throw new ValueError(`"${text}" is not an address`);
  return parsed;
}

function instance(text: string): InstanceAddr {
  const parsed = parseTargetText(text);
  const addr = parsed && targetInstance(parsed);
  if (!addr) throw new ValueError(`"${text}" is not the address of a resource`);
  return addr;
}

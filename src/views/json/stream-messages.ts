import type { Diagnostic } from '../../base/index.ts';
import type { EngineEvent } from '../../core/engine/index.ts';
import type { Json } from '../../language/values/index.ts';
import { formatKey, type InstanceAddr } from '../../model/addrs/index.ts';
import type { Action, ActionInvocation, Deferral, ResourceChange } from '../../model/plan/index.ts';
import {
  durationText,
  idSuffix,
  objectId,
  secondsOf,
  WORDS,
  type Activities,
  type Activity,
  type ObjectId,
  retryText,
} from '../activities.ts';
import { diagnosticJson } from '../diagnostic-json.ts';
import { eventName, identityJson } from './plan.ts';

export type JsonFields = { readonly [key: string]: Json | undefined };

/** One line of the `-json` stream. */
export interface StreamMessage {
  readonly type: string;
  readonly text: string;
  readonly fields?: JsonFields;
  /** The default is `info`. */
  readonly level?: string | undefined;
}

function addressJson({ id, module, resource, key }: InstanceAddr, noun: 'resource' | 'action' = 'resource'): Json {
  return {
    addr: id,
    module: module.id,
    [noun]: resource.id + formatKey(key),
    implied_provider: resource.type.split('_', 1)[0],
    [`${noun}_type`]: resource.type,
    [`${noun}_name`]: resource.name,
    [`${noun}_key`]: key ?? null,
  };
}

export function streamAction(action: Action): string {
  if (action.includes('-then-')) return 'replace';
  return action === 'no-op' ? 'noop' : action === 'forget' ? 'remove' : action;
}

const SHORT_REASONS = new Map([
  ['replace_because_tainted', 'tainted'],
  ['replace_by_request', 'requested'],
  ['replace_because_cannot_update', 'cannot_update'],
  ['replace_by_triggers', 'replace_triggered_by'],
]);

export function changeMessage(change: ResourceChange, type: 'planned_change' | 'resource_drift'): StreamMessage {
  const { addr, previousAddr, importing, reason } = change;
  let action = streamAction(change.action);
  if (action === 'noop' && importing) action = 'import';
  else if (action === 'noop' && previousAddr) action = 'move';
  return {
    type,
    text: `${addr.id}: ${type === 'resource_drift' ? `Drift detected (${action})` : `Plan to ${action}`}`,
    fields: {
      change: {
        resource: addressJson(addr),
        previous_resource: previousAddr && addressJson(previousAddr),
        action,
        reason: reason && (SHORT_REASONS.get(reason) ?? reason),
        importing: importing && { id: importing.id, identity: identityJson(importing.identity) },
        generated_config: change.generatedConfig || undefined,
      },
    },
  };
}

export function invocationMessage({ addr, trigger }: ActionInvocation): StreamMessage {
  const invocation = {
    action_addr: addressJson(addr, 'action'),
    lifecycle_trigger: trigger && {
      triggering_resource: addressJson(trigger.resource),
      triggering_event: eventName(trigger.event),
      action_trigger_block_index: trigger.blockIndex,
      actions_list_index: trigger.listIndex,
    },
    action_trigger: trigger ? undefined : {},
  };
  return { type: 'planned_action_invocation', text: `planned action invocation: ${addr.id}`, fields: { invocation } };
}

export function deferralMessage({ address, reason }: Deferral): StreamMessage {
  return {
    type: 'deferred_block',
    text: `${address}: Deferred to a later round`,
    fields: { deferred: { address, reason } },
  };
}

function hook(type: string, addr: InstanceAddr, text: string, fields: JsonFields): StreamMessage {
  return { type, text: `${addr.id}: ${text}`, fields: { hook: { resource: addressJson(addr), ...fields } } };
}

function idFields(id: ObjectId | undefined): JsonFields {
  return { id_key: id?.key, id_value: id?.text };
}

function family({ resource }: InstanceAddr): string {
  return resource.mode === 'ephemeral' ? 'ephemeral_op' : 'apply';
}

/** The stream has other words for a read than the text has. */
const STREAM_WORDS = { ...WORDS, read: { doing: 'Refreshing', noun: 'Refresh' } };

export function progressMessage(activity: Activity): StreamMessage {
  const { addr, verb } = activity;
  const seconds = secondsOf(activity);
  const text = `Still ${STREAM_WORDS[verb].doing.toLowerCase()}... [${durationText(seconds)} elapsed]`;
  return hook(`${family(addr)}_progress`, addr, text, { action: verb, elapsed_seconds: seconds });
}

export function eventMessage(event: EngineEvent, activities: Activities): StreamMessage | undefined {
  const type = event.type.replace('-', '_');
  switch (event.type) {
    case 'refresh-start':
    case 'refresh-complete': {
      const id = objectId(event.value);
      const text = event.type === 'refresh-start' ? 'Refreshing state...' : 'Refresh complete';
      return hook(type, event.addr, text + idSuffix(id), idFields(id));
    }
    case 'apply-start':
    case 'ephemeral-start': {
      const { addr, step } = event;
      const { id } = activities.start(event, step, 'value' in event ? event.value : undefined);
      return hook(`${family(addr)}_start`, addr, `${STREAM_WORDS[step].doing}...${idSuffix(id)}`, {
        action: step,
        ...idFields(id),
      });
    }
    case 'apply-complete':
    case 'apply-errored':
    case 'ephemeral-complete':
    case 'ephemeral-errored': {
      const { addr, step } = event;
      const outcome = event.type.endsWith('complete') ? 'complete' : 'errored';
      const seconds = activities.end(event, step);
      const id = event.type === 'apply-complete' && step !== 'delete' ? objectId(event.value) : undefined;
      const text = `${STREAM_WORDS[step].noun} ${outcome} after ${durationText(seconds)}${idSuffix(id)}`;
      return hook(`${family(addr)}_${outcome}`, addr, text, {
        action: step,
        ...idFields(id),
        elapsed_seconds: seconds,
      });
    }
    case 'provision-start':
      return hook(type, event.addr, `Provisioning with '${event.provisioner}'...`, { provisioner: event.provisioner });
    case 'provision-output': {
      const { addr, provisioner } = event;
      const output = event.line.trimEnd();
      return output
        ? hook('provision_progress', addr, `(${provisioner}): ${output}`, { provisioner, output })
        : undefined;
    }
    case 'provision-complete':
    case 'provision-errored': {
      const { addr, provisioner } = event;
      return hook(type, addr, `(${provisioner}) Provisioning ${type.slice('provision_'.length)}`, { provisioner });
    }
    case 'action-start':
    case 'action-progress':
    case 'action-complete':
    case 'action-errored':
      return actionMessage(type, event.invocation, 'message' in event ? event.message : undefined);
    case 'retry': {
      const { addr, cause, attempt, attempts, pauseMs } = event;
      return hook(type, addr, retryText(event), { cause, attempt, attempts, pause_ms: pauseMs });
    }
    case 'refresh-errored':
    case 'secret-keys':
      return undefined;
    case 'stopping':
      return { type: 'log', text: 'Stopping operation...' };
    case 'import-prepare':
    case 'import-start':
    case 'import-complete':
      return undefined;
  }
}

function actionMessage(type: string, { addr, trigger }: ActionInvocation, message: string | undefined): StreamMessage {
  const isStart = type === 'action_start';
  const cause =
    trigger && trigger.resource.id + (isStart ? `.trigger[${trigger.blockIndex}]` : ` (${trigger.blockIndex})`);
  const news = {
    action_start: `Action started: ${addr.id}`,
    action_progress: `${addr.id} - ${message}`,
    action_complete: `Action complete: ${addr.id}`,
  }[type];
  const details = {
    action: addressJson(addr, 'action'),
    [type === 'action_errored' ? 'error' : 'message']: message,
    lifecycle: trigger && {
      resource: addressJson(trigger.resource),
      trigger_index: trigger.blockIndex,
      actions_index: trigger.listIndex,
      trigger_event: eventName(trigger.event),
      on_failure: trigger.onFailure,
    },
    invoke: trigger ? undefined : {},
  };
  const text = news ?? `Action errored: ${addr.id} - ${message}`;
  return { type, text: cause ? `${cause}: ${text}` : text, fields: { hook: details } };
}

export function diagnosticMessage(diagnostic: Diagnostic): StreamMessage {
  const [label, level] = diagnostic.severity === 'error' ? ['Error', 'error'] : ['Warning', 'warn'];
  return {
    type: 'diagnostic',
    text: `${label}: ${diagnostic.summary}`,
    fields: { diagnostic: diagnosticJson(diagnostic) },
    level,
  };
}

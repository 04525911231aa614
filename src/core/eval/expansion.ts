import type { Diagnostics, Summary } from '../../base/index.ts';
import { evaluate, valueNotes, type Expression, type Scope } from '../../language/hcl/index.ts';
import {
  BOOL,
  friendlyName,
  HIDDEN,
  NUMBER,
  STRING,
  toInteger,
  tryConvert,
  Value,
} from '../../language/values/index.ts';
import type { InstanceKey } from '../../model/addrs/index.ts';
import type { Repetition } from '../../model/config/index.ts';
import { reportOuterDeprecations } from './deprecation.ts';

const MOST_INSTANCES = 1_000_000;

/** One instance of a block: its key, and what `count.index` or `each` give inside it. */
export interface Instance {
  readonly key: InstanceKey;
  readonly keyValue?: Value | undefined;
  readonly eachValue?: Value | undefined;
}

export type RepetitionKind = 'single' | 'count' | 'for_each' | 'enabled';

export interface Expansion {
  readonly kind: RepetitionKind;
  /** Undefined when they are not known yet, which is never the same as none. */
  readonly instances: readonly Instance[] | undefined;
  readonly hasSecretKeys?: boolean | undefined;
}

const ONLY: readonly Instance[] = [{ key: undefined }];
const SINGLE: Expansion = { kind: 'single', instances: ONLY };

export function repetitionKind({ count, forEach, enabled }: Repetition): RepetitionKind {
  return count ? 'count' : forEach ? 'for_each' : enabled ? 'enabled' : 'single';
}

/** Stands for any instance of a block. */
export function placeholderInstance(kind: RepetitionKind): Instance {
  if (kind === 'count') return { key: undefined, keyValue: Value.unknown(NUMBER) };
  if (kind === 'for_each') return { key: undefined, keyValue: Value.unknown(STRING), eachValue: Value.DYNAMIC };
  return ONLY[0]!;
}

/** The instance that a stored key names, for when the configuration no longer says. It has no `each.value`. */
export function storedInstance(key: InstanceKey): Instance {
  if (key === undefined) return ONLY[0]!;
  return { key, keyValue: typeof key === 'number' ? Value.integer(key) : Value.string(key) };
}

/** Like `storedInstance`, for expressions that may read `each.value`. */
export function formerInstance(key: InstanceKey): Instance {
  return typeof key === 'string' ? { ...storedInstance(key), eachValue: Value.DYNAMIC } : storedInstance(key);
}

/** The value of a whole block, from the value of each of its instances. */
export function gather({ kind, instances, hasSecretKeys }: Expansion, values: readonly Value[]): Value {
  if (!instances) return Value.DYNAMIC;
  if (kind === 'count') return Value.tuple(values);
  if (kind !== 'for_each') return values[0] ?? Value.NULL;
  const byKey = Value.object(instances.map(({ key }, index) => [key as string, values[index]!]));
  return hasSecretKeys ? byKey.withMarks([HIDDEN]) : byKey;
}

type Refuse = (detail: string, summary?: Summary) => undefined;

/** Evaluates `count`, `for_each` or `enabled`. After an error, the result means nothing. */
export function expand(block: Repetition, allowUnknown: boolean, scope: Scope, sink: Diagnostics): Expansion {
  const kind = repetitionKind(block);
  const expression = block.count ?? block.forEach ?? block.enabled;
  if (!expression) return SINGLE;
  const errors = sink.errorCount;
  const value = reportOuterDeprecations(evaluate(expression, scope, sink), expression.range, sink);
  if (sink.errorCount > errors) return { kind, instances: undefined };

  const refuse = refusal(kind, expression, scope, sink);
  if (value.hasMark('ephemeral')) {
    return { kind, instances: refuse(`It is ephemeral, and instance keys are stored in the plan and the state.`) };
  }
  const read = kind === 'count' ? countInstances : kind === 'for_each' ? forEachInstances : enabledInstances;
  const instances = read(value, refuse);
  if (!instances && sink.errorCount === errors && !allowUnknown) {
    refuse(
      `It depends on values that are known only after apply, so loam cannot tell which instances to plan. Base it on values known now, or run with -converge to apply what it depends on first and then plan the rest.`,
    );
  }
  if (kind !== 'for_each' || !value.hasMark('hidden')) return { kind, instances };
  const hide = (part: Value | undefined): Value | undefined => part?.withMarks([HIDDEN]);
  const hidden = instances?.map(({ key, keyValue, eachValue }) => ({
    key,
    keyValue: hide(keyValue),
    eachValue: hide(eachValue),
  }));
  return { kind, instances: hidden, hasSecretKeys: true };
}

function refusal(kind: RepetitionKind, expression: Expression, scope: Scope, sink: Diagnostics): Refuse {
  return (detail, summary = `Invalid ${kind} argument` as const) => {
    const values = valueNotes(expression, scope);
    sink.add({
      severity: 'error',
      summary,
      detail: `The "${kind}" value cannot be used. ${detail}`,
      range: expression.range,
      values,
    });
    return undefined;
  };
}

function countInstances(value: Value, refuse: Refuse): Instance[] | undefined {
  if (value.isNull) return refuse('It is null. For no instances, write 0.');
  const number = tryConvert(value, NUMBER);
  if (!number) return refuse(`It must be a whole number, not ${friendlyName(value.type)}.`, 'Incorrect value type');
  if (!number.isKnown) return undefined;
  const count = toInteger(number.asNumber());
  if (count === undefined || count < 0) return refuse('It must be a whole number, zero or more.');
  if (count > MOST_INSTANCES) return refuse(`One block can have at most ${MOST_INSTANCES} instances.`);
  return Array.from({ length: count }, (_, key) => storedInstance(key));
}

function forEachInstances(value: Value, refuse: Refuse): Instance[] | undefined {
  if (value.hasMark('sensitive')) {
    return refuse(
      'It is sensitive, and instance keys are shown in plans. If its keys are no secret, wrap it in nonsensitive().',
    );
  }
  if (value.isNull) return refuse('It is null. For no instances, write {} or toset([]).');
  const { kind } = value;
  if (kind !== 'set' && kind !== 'map' && kind !== 'object' && kind !== 'dynamic') {
    const hint = kind === 'list' || kind === 'tuple' ? ' To use a list of strings, wrap it in toset().' : '';
    return refuse(`It must be a map or a set of strings, not ${friendlyName(value.type)}.${hint}`);
  }
  if (!value.isKnown) return undefined;
  if (value.length > MOST_INSTANCES) return refuse(`One block can have at most ${MOST_INSTANCES} instances.`);
  if (kind !== 'set') {
    return Array.from(value.entries(), ([key, eachValue]) => ({ key, keyValue: Value.string(key), eachValue }));
  }
  if (!value.isWhollyKnown) return undefined;
  const items = value.items();
  if (items.some((item) => item.isNull || item.kind !== 'string')) {
    return refuse('A set must hold only strings, and no null.', 'Invalid for_each set argument');
  }
  return items.map((item) => ({ key: item.asString(), keyValue: item, eachValue: item }));
}

function enabledInstances(value: Value, refuse: Refuse): readonly Instance[] | undefined {
  if (value.hasMark('sensitive')) return refuse('It is sensitive, and a plan shows whether the instance exists.');
  const enabled = tryConvert(value, BOOL);
  if (!enabled || enabled.isNull) return refuse('It must be true or false.');
  if (!enabled.isKnown) return undefined;
  return enabled.asBool() ? ONLY : [];
}

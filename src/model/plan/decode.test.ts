import { expect, test } from 'vitest';
import { HIDDEN, parseJson, stringifyJson, Value } from '../../language/values/index.ts';
import { State } from '../state/index.ts';
import { planFromJson } from './decode.ts';
import { planToJson } from './encode.ts';

test('a saved plan keeps the outputs of its prior state hidden', () => {
  const after = Value.string('HUNTER2').withMarks([HIDDEN]);
  const priorState = new State();
  priorState.outputs.set('loud', { value: after, sensitive: false });
  const lists = [
    'applyTimeVariables',
    'targets',
    'excludes',
    'changes',
    'drift',
    'invocations',
    'deferred',
    'relevantAttributes',
    'checks',
  ];
  const plan = {
    ...Object.fromEntries(lists.map((name) => [name, []])),
    mode: 'normal',
    timestamp: '2024-01-01T00:00:00Z',
    variables: new Map(),
    outputs: [{ name: 'loud', action: 'create', before: Value.NULL, after, sensitive: false }],
    priorState,
  };
  const { value } = planFromJson(parseJson(stringifyJson(planToJson(plan)))).priorState.outputs.get('loud');
  expect([value.hasMark('hidden'), value.asString()]).toEqual([true, 'HUNTER2']);
});

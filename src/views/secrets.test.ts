import { expect, test } from 'vitest';
import { instanceAddr, providerConfigAddr, resourceName, ROOT_MODULE } from '../model/addrs/index.ts';
import { blockSchema, coerceValue } from '../model/schema/index.ts';
import { State } from '../model/state/index.ts';
import { impliedValue, SENSITIVE, STRING, stringifyJson, Value } from '../language/values/index.ts';
import { NO_COLORS, planJson, planText } from './index.ts';
import { sensitiveMask } from './json/masks.ts';
import { SecretSearch } from '../core/engine/index.ts';
import { storedValue } from './stored-value.ts';

const login = blockSchema({ attributes: { password: { type: STRING, sensitive: true }, user: STRING } });
const plain = blockSchema({ attributes: { text: STRING } });
const block = blockSchema({
  attributes: { token: { type: STRING, sensitive: true }, name: STRING, echo: { type: STRING, computed: true } },
  blocks: {
    listed: { nesting: 'list', block: login },
    unordered: { nesting: 'set', block: login },
    note: { nesting: 'list', block: plain },
  },
});
const provider = providerConfigAddr('', 'example.com/test/thing');
const schemas = new Map([[provider.source, { resource: () => ({ version: 1, block }) }]]);
const addrOf = (type) => instanceAddr(ROOT_MODULE, resourceName('managed', type, 'it'), undefined);
const secret = (value) => value.withMarks([SENSITIVE]);

function planToChange(before, after) {
  const changes = [{ addr: addrOf('thing'), provider, action: 'update', before, after }];
  const empty = { drift: [], outputs: [], invocations: [], deferred: [], relevantAttributes: [], checks: [] };
  return { ...empty, mode: 'normal', variables: new Map(), priorState: new State(), changes };
}
const textOf = (plan) => planText(plan, { schemas, colors: NO_COLORS, columns: 80 });

test('what only the schema calls sensitive is hidden, inside blocks too', () => {
  const side = (password) =>
    coerceValue(
      block,
      impliedValue({ token: password, name: `v${password.length}`, listed: [{ password }], unordered: [{ password }] }),
    );
  const plan = planToChange(side('hunter2'), side('hunter22'));
  expect(textOf(plan)).toContain('"v7" -> "v8"');
  expect(textOf(plan)).not.toContain('hunter2');
  const { change } = JSON.parse(stringifyJson(planJson(plan, { schemas }))).resource_changes[0];
  expect(change.after_sensitive).toEqual({ token: true, listed: [{ password: true }], unordered: true, note: [] });
});

test('the old copy of an argument that has become sensitive is hidden', () => {
  const side = (name, echo) => coerceValue(block, Value.object(Object.entries({ name, echo })));
  const password = impliedValue('password-one');
  const text = textOf(planToChange(side(password, password), side(secret(password), Value.unknown(STRING))));
  expect(text).toContain('~ echo = (sensitive value) -> (known after apply)');
  expect(text).not.toContain('password-one');
});

test('blocks that are sensitive as a whole are hidden, whether they come or go', () => {
  const none = coerceValue(block, Value.object([]));
  const some = coerceValue(block, Value.object([['note', secret(impliedValue([{ text: 'hunter2' }]))]]));
  for (const text of [textOf(planToChange(some, none)), textOf(planToChange(none, some))]) {
    expect(text).toContain('note {');
    expect(text).not.toContain('hunter2');
  }
});

test('an object that another version of its schema wrote is hidden by the names of sensitive attributes', () => {
  const attributes = JSON.stringify({ name: 'n', token: 't', moved: [{ password: 'p', user: 'u' }] });
  const { value } = storedValue({ attributes, schemaVersion: 0, sensitivePaths: [] }, { version: 1, block });
  expect(JSON.parse(stringifyJson(sensitiveMask(value)))).toEqual({ token: true, moved: [{ password: true }] });
});

test.each([
  ['pin', true],
  ['spinning', false],
  ['postgres://password-one@db', true],
  ['password-three', true],
  ['password-two', false],
])('whether %s holds a secret that has lost its mark: %s', (text, expected) => {
  const after = Value.object([['input', secret(impliedValue(['pin', 'password-one', 'password-three']))]]);
  const secrets = new SecretSearch(new State(), schemas, [
    { addr: addrOf('terraform_data'), before: Value.NULL, after },
  ]);
  expect(secrets.occursIn(text)).toBe(expected);
});

import { expect, test } from 'vitest';
import { attrStep, STRING } from '../../language/values/index.ts';
import { blockSchema } from '../../model/schema/index.ts';
import { SecretSearch } from './secret-search.ts';

function searchOf(attributes, path, block) {
  const current = { attributes: JSON.stringify(attributes), sensitivePaths: [path.map(attrStep)] };
  const instance = { addr: { resource: { type: 'a_b' } }, provider: { source: 'a' }, current, deposed: new Map() };
  return new SecretSearch(
    { instances: () => [instance], outputs: new Map() },
    block && new Map([['a', { resource: () => ({ block }) }]]),
  );
}
const untyped = (pin) => ({ value: { pin }, type: ['object', { pin: 'string' }] });

test.each([
  ['a copy', { given: 'password-one', result: 'db://password-one' }, ['given'], true],
  ['an untyped copy', { given: untyped('password-one'), object: untyped('password-one') }, ['given', 'pin'], true],
  ['no copy', { given: 'password-one', result: 'other' }, ['given'], false],
  ['a copy that is insecure on purpose', { value: 'password-one', insecure_value: 'password-one' }, ['value'], false],
  ['a copy in its id', { given: 'password-one', id: 'password-one' }, ['given'], false],
])('whether a secret is searched for when a stored object has %s', (_, attributes, path, isFound) => {
  expect(searchOf(attributes, path).occursIn('passed on: password-one')).toBe(isFound);
});

test.each([true, false])('a provider may show what its own schema calls sensitive (%s)', (sensitive) => {
  const block = blockSchema({ attributes: { given: { type: STRING, sensitive }, result: STRING } });
  const search = searchOf({ given: 'password-one', result: 'password-one' }, ['given'], block);
  expect(search.occursIn('password-one')).toBe(!sensitive);
});

test("an attribute's name is no copy of a secret", () => {
  expect(searchOf({ password: 'password' }, ['password']).occursIn('the password policy')).toBe(false);
});

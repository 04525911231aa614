import { expect, test } from 'vitest';
import { attrStep } from '../../language/values/index.ts';
import { SecretSearch } from './secret-search.ts';

function searchOf(attributes, path) {
  const current = { attributes: JSON.stringify(attributes), sensitivePaths: [path.map(attrStep)] };
  return new SecretSearch({ instances: () => [{ addr: { resource: { type: 'a_b' } }, current, deposed: new Map() }] });
}
const untyped = (pin) => ({ value: { pin }, type: ['object', { pin: 'string' }] });

test.each([
  ['a copy', { given: 'password-one', result: 'db://password-one' }, ['given'], true],
  ['an untyped copy', { given: untyped('password-one'), object: untyped('password-one') }, ['given', 'pin'], true],
  ['no copy', { given: 'password-one', result: 'other' }, ['given'], false],
  ['a copy in its id', { given: 'password-one', id: 'password-one' }, ['given'], false],
])('whether a secret is searched for when a stored object has %s', (_, attributes, path, isFound) => {
  expect(searchOf(attributes, path).occursIn('passed on: password-one')).toBe(isFound);
});

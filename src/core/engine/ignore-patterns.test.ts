import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainJson, SENSITIVE, STRING, Value } from '../../language/values/index.ts';
import { restorePattern } from './ignore-patterns.ts';

const tags = fc.dictionary(fc.constantFrom('a', 'k/a', 'k/b', 'kb'), fc.constantFrom('1', '2'), { minKeys: 1 });
const mapOf = (entries) =>
  Value.map(
    STRING,
    Object.entries(entries).map(([key, text]) => [key, Value.string(text)]),
  );
const objectOf = (rules) => Value.object([['rule', Value.tuple(rules.map((one) => Value.object([['tags', one]])))]]);
const part = (entries, isIgnored) => Object.entries(entries).filter(([key]) => key.startsWith('k/') === isIgnored);
const PATTERN = ['rule', { prefix: '' }, 'tags', { prefix: 'k/' }];

test('ignored keys are as they were, and all others as they are configured', () => {
  const property = fc.property(fc.array(tags), fc.array(tags), (before, wanted) => {
    const restored = restorePattern(objectOf(before.map(mapOf)), objectOf(wanted.map(mapOf)), PATTERN);
    const expected = wanted.map((own, at) =>
      before[at] ? Object.fromEntries([...part(own, false), ...part(before[at], true)]) : own,
    );
    expect(plainJson(restored)).toEqual(plainJson(objectOf(expected.map(mapOf))));
  });
  fc.assert(property, { seed: 20, numRuns: 300 });
});

test('a value from a sensitive map stays sensitive in one that is not', () => {
  const before = objectOf([mapOf({ 'k/a': 'secret' }).withMarks([SENSITIVE])]);
  const restored = restorePattern(before, objectOf([mapOf({ a: '1' })]), PATTERN);
  const { a, 'k/a': kept } = Object.fromEntries(restored.get('rule').items()[0].get('tags').entries());
  expect([a.hasMark('sensitive'), kept.hasMark('sensitive')]).toEqual([false, true]);
});

test("a set's item keeps the ignored keys of the one stored item that it otherwise equals", () => {
  const rule = fc.record({ port: fc.constantFrom('1', '2', '3'), tags });
  const identity = ({ port, tags: own }) => JSON.stringify([port, part(own, false).sort()]);
  const rules = fc.uniqueArray(rule, { selector: identity, minLength: 1 });
  const setOf = (list) => {
    const items = list.map((one) =>
      Value.object([
        ['port', Value.string(one.port)],
        ['tags', mapOf(one.tags)],
      ]),
    );
    return Value.object([['rule', Value.set(items[0].type, items)]]);
  };
  const property = fc.property(rules, rules, (before, wanted) => {
    const expected = wanted.map((own) => before.find((old) => identity(old) === identity(own)) ?? own);
    expect(plainJson(restorePattern(setOf(before), setOf(wanted), PATTERN))).toEqual(plainJson(setOf(expected)));
  });
  fc.assert(property, { seed: 20, numRuns: 300 });
});

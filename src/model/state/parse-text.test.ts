import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCompactJson, parseJson, RawJson, stringifyJson } from '../../language/values/index.ts';
import { parseStateText } from './parse-text.ts';

const stateWith = (attributes) => `{"resources":[{"instances":[{"attributes":${attributes}}]}]}`;
const attributesOf = (state) => state.get('resources')[0].get('instances')[0].get('attributes');

// Mostly what JavaScript's own JSON would round, reorder or write in another way.
const scalar = fc.constantFrom(
  ...'0 -0 7 1.5 1.50 1e3 1e+21 0.1234567890123456789 9007199254740993 9007199254740992 1e999 null true'.split(' '),
  ...String.raw`"a" "<" "\u003c" "\u0041" "\ud800" "\ud83d\ude00" "é😀" "\u2028" "$&\n" "\/"`.split(' '),
);
const key = fc.constantFrom('"a"', '"b"', '"10"', '"9"', '"__proto__"', '"toJSON"', '"attributes"');
const { object } = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 3 },
    scalar,
    tie('object'),
    fc.array(tie('any'), { maxLength: 2 }).map((items) => `[${items}]`),
  ),
  object: fc
    .array(fc.tuple(key, tie('any')), { maxLength: 2 })
    .map((pairs) => `{${pairs.map((pair) => pair.join(':'))}}`),
}));

test('the quick ways to read and indent JSON give what the exact parser gives', () => {
  let quick = 0;
  const property = fc.property(object, fc.constantFrom(0, 2), (text, indent) => {
    const exact = parseJson(text);
    expect(parseCompactJson(text)).toEqual(exact);
    expect(stringifyJson(parseCompactJson(text))).toBe(stringifyJson(exact));
    expect(stringifyJson([new RawJson(text)], { indent: 2 })).toBe(stringifyJson([exact], { indent: 2 }));

    const written = indent ? stringifyJson(parseJson(stateWith(text)), { indent }) : stateWith(text);
    const attributes = attributesOf(parseStateText(`${written}\n`));
    if (attributes instanceof RawJson) quick++;
    expect(stringifyJson(attributes)).toBe(stringifyJson(exact));
  });
  fc.assert(property, { seed: 9, numRuns: 2000 });
  expect(quick).toBeGreaterThan(400);
  expect(quick).toBeLessThan(1600);
});

test('attributes that are nested too deeply are refused', () => {
  const nested = (levels) => stateWith(`${'['.repeat(levels)}${']'.repeat(levels)}`);
  expect(attributesOf(parseStateText(nested(995)))).toBeInstanceOf(RawJson);
  expect(() => parseStateText(nested(996))).toThrow('nested more than 1000 levels');
  expect(() => parseStateText(nested(100_000))).toThrow('nested more than 1000 levels');
});

test.each(['\f', '\v', '\u00a0', '\u2028'])('white space that JSON does not have is refused: %j', (space) => {
  expect(() => parseStateText(`${stateWith('{}')}\n${space}`)).toThrow('unexpected text after the JSON value');
});

test('a byte order mark after the state is refused by name', () => {
  expect(() => parseStateText(`${stateWith('{}')}\n\ufeff`)).toThrow(/no byte order mark.* line 2, column 1/);
});

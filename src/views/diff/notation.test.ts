import { expect, test } from 'vitest';
import { blockSchema, coerceValue, nestedBlockType } from '../../model/schema/index.ts';
import { attrStep, DYNAMIC, impliedValue, listOf, mapOf, STRING, Value } from '../../language/values/index.ts';
import { NO_COLORS } from '../colors.ts';
import { newPen } from '../object-text.ts';
import { diffResource } from './block-diff.ts';
import { changeOf } from './change.ts';
import { drawDiff } from './draw.ts';

// Each expected text is how Terraform 1.15.5 draws such a change.
const rule = blockSchema({ attributes: { port: STRING, note: STRING } });
const LEGACY = blockSchema({
  attributes: { text: STRING, tags: mapOf(STRING), names: listOf(STRING) },
  blocks: { rule: { nesting: 'set', block: rule }, step: { nesting: 'list', block: rule } },
});
const MODERN = blockSchema({ attributes: { text: STRING, any: DYNAMIC, once: { type: STRING, writeOnly: true } } });

function drawn(block, before, after, place) {
  const side = (json) => json && coerceValue(block, json instanceof Value ? json : impliedValue(json));
  const diff = diffResource(changeOf(side(before), side(after), place), block);
  return drawDiff(diff, newPen({ colors: NO_COLORS }, undefined));
}

test('the legacy SDK has no empty strings', () => {
  const before = { text: '', tags: { Empty: '', Is: '', Name: 'v', Was: 'x' } };
  expect(drawn(LEGACY, before, { tags: { Is: 'y', Name: 'v', New: '', Was: '' } })).toBe(`{
      ~ tags = {
          - "Empty" = null
          ~ "Is"    = null -> "y"
            "Name"  = "v"
          + "New"   = null
          ~ "Was"   = "x" -> null
        }
        # (1 unchanged attribute hidden)
    }`);
});

test('set blocks come and go whole, and list blocks change in place', () => {
  const side = (port) => ({ rule: [{ port }, { port: '9' }], step: [{ port, note: 'n' }] });
  expect(drawn(LEGACY, side('1'), side('2'), { replacePaths: [[attrStep('step')]] })).toBe(`{
      - rule {
          - port = "1" -> null
        }
      + rule {
          + port = "2"
        }

      ~ step { # forces replacement
          ~ port = "1" -> "2"
            # (1 unchanged attribute hidden)
        }

        # (1 unchanged block hidden)
    }`);
});

test('blocks that become unknown are shown leaving', () => {
  const after = Value.object([['step', Value.unknown(nestedBlockType(LEGACY.blocks.get('step')))]]);
  expect(drawn(LEGACY, { step: [{ port: '1' }] }, after)).toBe(`{
      ~ step (known after apply)
      - step {
          - port = "1" -> null
        }
    }`);
});

test('a reordered list shows what moved', () => {
  expect(drawn(LEGACY, { names: ['a', 'b', 'c'] }, { names: ['c', 'a', 'b'] })).toBe(`{
      ~ names = [
          + "c",
            "a",
            "b",
          - "c",
        ]
    }`);
});

test('drift shows only what is relevant', () => {
  expect(drawn(LEGACY, { text: 't', names: ['a'] }, undefined, { relevantPaths: [[attrStep('text')]] })).toBe(`{
      - text  = "t" -> null
        # (1 unchanged attribute hidden)
    }`);
});

test('a new object shows its empty strings and write-only attributes', () => {
  expect(drawn(MODERN, undefined, { text: '' })).toBe(`{
      + once = (write-only attribute)
      + text = ""
    }`);
});

test('an untyped member that becomes null is a change of type', () => {
  expect(drawn(MODERN, { any: { b: [1], f: null } }, { any: { b: null, f: '{}' } })).toBe(`{
      ~ any  = {
          ~ b = [
              - 1,
            ] -> null
          ~ f = null -> jsonencode({})
        }
        # (1 unchanged attribute hidden)
    }`);
});

test('a null in a list that becomes several lines is drawn as a line', () => {
  expect(
    drawn(blockSchema({ attributes: { names: listOf(STRING) } }), { names: ['b', null] }, { names: ['b', 'one\ntwo'] }),
  ).toMatch(/- null\n +\+ one\n/);
});

test('a change of line endings can be seen, where Terraform sends the terminal a carriage return', () => {
  expect(drawn(MODERN, { text: 'a\r\nb' }, { text: 'a\nb' })).toContain('- a\\r\n          + a\n');
  expect(drawn(MODERN, { text: 'a\r\nb' }, { text: 'c\r\nb' })).toContain('- a\n          + c\n');
});

test.each([
  [
    ['a', 'a'],
    ['a', 'b'],
    ['"a",', '- "a",', '+ "b",'],
  ],
  [
    ['a', 'b'],
    ['a', 'a'],
    ['"a",', '~ "b" -> "a",'],
  ],
])('a list that keeps every old item is not changed in place: %j to %j', (before, after, expected) => {
  const lines = drawn(LEGACY, { names: before }, { names: after }).split('\n');
  expect(lines.slice(2, -2).map((line) => line.trim())).toEqual(expected);
});

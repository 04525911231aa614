import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { DYNAMIC, impliedValue, markedPaths, SENSITIVE, stepKey, STRING, Value } from '../../language/values/index.ts';
import { blockSchema } from '../schema/index.ts';
import { hidePassedSecrets } from './passed-secrets.ts';

const computed = { type: STRING, computed: true };
const inner = blockSchema({ attributes: { other: STRING, result: computed } });
const block = blockSchema({
  attributes: {
    id: computed,
    arn: computed,
    given: STRING,
    other: STRING,
    password: { type: STRING, sensitive: true },
    result: computed,
    policy: { ...computed, optional: true },
    manifest: DYNAMIC,
    object: { type: DYNAMIC, computed: true },
  },
  blocks: {
    listed: { nesting: 'list', block: inner },
    outer: { nesting: 'single', block: blockSchema({ blocks: { named: { nesting: 'map', block: inner } } }) },
  },
});
const secret = (json) => impliedValue(json).withMarks([SENSITIVE]);
const valueOf = (json) => (json instanceof Value ? json : impliedValue(json));
const objectOf = (members) => Value.object(Object.entries(members).map(([name, json]) => [name, valueOf(json)]));

test.each([
  ['a copy', { given: secret('password-one'), result: 'db://password-one@host', other: 'password-one' }, ['result']],
  ['a copy in base64', { given: secret('password-one'), result: btoa('password-one') }, ['result']],
  ['a copy inside base64', { given: secret('password-one'), result: btoa('a password-one b') }, ['result']],
  [
    'a copy in gzip',
    { given: secret('password-one'), result: gzipSync('a password-one').toString('base64') },
    ['result'],
  ],
  ['nothing in broken gzip', { given: secret('password-one'), result: 'H4sIAAAA' }, []],
  [
    'a copy in a nested block',
    {
      given: secret('password-one'),
      listed: [
        { other: 'password-one', result: 'a' },
        { other: 'a', result: 'password-one' },
      ],
    },
    ['listed.1.result'],
  ],
  [
    'a copy two blocks deep',
    { given: secret('password-one'), outer: { named: { a: { result: 'password-one' } } } },
    ['outer.named.a.result'],
  ],
  ['a copy in JSON', { given: secret('pass"word<&>'), result: '{"a":"pass\\"word\\u003c\\u0026\\u003e"}' }, ['result']],
  ['a document in another notation', { given: secret('pin: 1\n'), result: '{"pin":1}', policy: '{"a":1}' }, ['result']],
  [
    'the same place in an untyped copy, whatever it holds',
    { manifest: objectOf({ pin: secret('1'), kind: 'A' }), object: { pin: 'drifted', kind: 'A' } },
    ['object.pin'],
  ],
  ['no part of the id', { given: secret('my-project'), id: 'my-project/a', result: 'https://my-project/a' }, []],
  ['no part of the ARN', { given: secret('us-east-1'), id: 'a', arn: 'arn:aws:s3:us-east-1:a' }, []],
  ['no certificate beside a key', { given: secret('BEGIN\nkey\n'), result: 'BEGIN\ncertificate\n' }, []],
  ['no short text', { given: secret('on'), result: 'on' }, []],
  ['nothing that the provider shows on purpose', { password: secret('password-one'), result: 'password-one' }, []],
])('in what a provider computes, it hides %s', (_, members, expected) => {
  const paths = markedPaths(hidePassedSecrets(block, objectOf(members)), 'hidden');
  expect(paths.map((path) => path.map(stepKey).join('.'))).toEqual(expected);
});

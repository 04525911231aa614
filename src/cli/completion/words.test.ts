import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escaped, wordsOf } from './words.ts';

const unit = fc.constantFrom(...String.raw`ab '"\$!;&|<>()[]{}*?~#=é`, '`');
const texts = fc.sample(fc.string({ unit, minLength: 1 }), { seed: 23, numRuns: 300 });

test.each(['', "'", '"'])('text that is escaped inside %j is one unchanged word, to us and to bash', (quote) => {
  const line = texts.map((text) => quote + escaped(text, quote) + quote).join(' ');
  expect(wordsOf(line).map(({ text }) => text)).toEqual(texts);
  expect(execFileSync('bash', [], { input: `printf '%s\\n' ${line}`, encoding: 'utf8' })).toBe(`${texts.join('\n')}\n`);
});

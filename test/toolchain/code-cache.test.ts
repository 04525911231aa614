import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { LOAM } from '../lab.ts';
import { scratchFolder } from '../support/project.mjs';
import { succeed } from '../support/run.mjs';

// V8 refuses a cache in silence, and then every start is slow.
const SPY = `const vm = require('node:vm');
vm.Script = class extends vm.Script {
  constructor(...given) {
    super(...given);
    console.log('refused:', this.cachedDataRejected);
  }
};`;

test('the first plan of an installed copy leaves a code cache that the next start uses', async (context) => {
  const cwd = scratchFolder(context, { 'main.tf': 'resource "terraform_data" "a" {}', 'spy.cjs': SPY });
  const filter = (path) => !/\.cache(\.\d+)?$/.test(path);
  for (const part of ['bin', 'dist']) cpSync(join(LOAM, '../..', part), join(cwd, part), { recursive: true, filter });
  const plan = () => succeed(process.execPath, ['-r', './spy.cjs', 'bin/loam.js', 'plan'], { cwd });
  const caches = () => readdirSync(join(cwd, 'dist')).filter((name) => name.endsWith('.cache'));

  context.expect(await plan()).toContain('refused: undefined');
  context.expect(caches()).toHaveLength(1);
  context.expect(await plan()).toContain('refused: false');
});

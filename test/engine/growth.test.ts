// Work is counted, not timed: V8's coverage says how often each block of code ran.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { WORKLOADS } from '../../bench/workloads.mjs';
import { LOAM } from '../lab.ts';
import { scratchFolder } from '../support/project.mjs';
import { succeed } from '../support/run.mjs';

// Compiled code from the cache keeps no counts.
const BUNDLE = join(LOAM, '../../dist/cli.cjs');
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('\n');

const PROJECTS = {
  wide: WORKLOADS.wide.files,
  modules: (scale) => WORKLOADS.modules.files(scale / 4),
  expressions: (scale) => WORKLOADS.expressions.files(scale / 2),
  'a chain of locals': (scale) => ({
    'main.tf': `locals {\nl0 = 0\n${times(1000 * scale, (n) => `l${n + 1} = local.l${n} + 1`)}\n}\noutput "o" { value = local.l${1000 * scale} }`,
  }),
  'many blocks and outputs': (scale) => ({
    'main.tf': times(
      150 * scale,
      (n) =>
        `resource "terraform_data" "r${n}" { input = ${n} }\noutput "o${n}" { value = terraform_data.r${n}.output }`,
    ),
  }),
  'module instances that feed each other': (scale) => ({
    'main.tf': times(
      2,
      (n) =>
        `module "m${n}" {\n source = "./m"\n count = ${100 * scale}\n v = ${n ? 'module.m0[count.index].id' : '0'}\n}`,
    ),
    'm/main.tf':
      'variable "v" {}\nresource "terraform_data" "r" { input = var.v }\noutput "id" { value = terraform_data.r.id }',
  }),
};

async function countWork(
  context,
  files,
  commands = [['apply', '-auto-approve'], ['plan'], ['destroy', '-auto-approve']],
) {
  const cwd = scratchFolder(context, files);
  const counts = join(cwd, 'counts');
  await succeed(LOAM, ['init'], { cwd });
  const totals = [];
  for (const args of commands) {
    await succeed(process.execPath, [BUNDLE, ...args], { cwd, env: { ...process.env, NODE_V8_COVERAGE: counts } });
    const { result } = JSON.parse(readFileSync(join(counts, readdirSync(counts)[0]), 'utf8'));
    const ranges = result.find(({ url }) => url.endsWith('cli.cjs')).functions.flatMap((one) => one.ranges);
    totals.push(ranges.reduce((sum, { count }) => sum + count, 0));
    rmSync(counts, { recursive: true });
  }
  return totals;
}

for (const [name, files] of Object.entries(PROJECTS)) {
  test(`four times as much of ${name} is at most 5.2 times the work to apply, plan and destroy`, async (context) => {
    const [small, large] = [await countWork(context, files(1)), await countWork(context, files(4))];
    context.expect(large[0] / small[0]).toBeGreaterThan(2);
    for (const [index, work] of large.entries()) context.expect(work / small[index]).toBeLessThan(5.2);
  });
}

test('a chain of 50,000 references is evaluated', async (context) => {
  const cwd = scratchFolder(context, PROJECTS['a chain of locals'](50));
  context.expect(await succeed(LOAM, ['plan', '-no-color'], { cwd })).toContain('+ o = 50000');
});

test('a plan does not work out again the values that its validation already has', async (context) => {
  const [validate, plan] = await countWork(context, PROJECTS.expressions(1), [['validate'], ['plan']]);
  context.expect(plan / validate).toBeLessThan(1.1);
});

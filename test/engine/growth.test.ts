// Work is counted, not timed: V8's coverage says how often each block of code ran. It cannot see inside built-ins.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { WORKLOADS } from '../../tools/bench/workloads.mjs';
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
  'a splat in each instance': (scale) => ({
    'main.tf': `resource "terraform_data" "a" { count = ${100 * scale} }
resource "terraform_data" "b" {\n count = ${100 * scale}\n input = element(terraform_data.a[*].id, count.index)\n}`,
  }),
  'instances that a whole block triggers': (scale) => ({
    'main.tf': `resource "terraform_data" "a" { count = ${150 * scale} }
resource "terraform_data" "b" {\n count = ${150 * scale}\n lifecycle { replace_triggered_by = [terraform_data.a] }\n}`,
  }),
  'an import block for each module instance': (scale) => ({
    'main.tf': `module "m" {\n source = "./m"\n count = ${100 * scale}\n}`,
    'imports.tf': times(100 * scale, (n) => `import {\n to = module.m[${n}].terraform_data.r\n id = "r${n}"\n}`),
    'm/main.tf': 'resource "terraform_data" "r" {}',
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
    await succeed(process.execPath, ['-e', 'require(process.argv[1]).start()', BUNDLE, ...args], {
      cwd,
      env: { ...process.env, NODE_V8_COVERAGE: counts },
    });
    const { result } = JSON.parse(readFileSync(join(counts, readdirSync(counts)[0]), 'utf8'));
    const { functions } = result.find(({ url }) => url.endsWith('cli.cjs'));
    const countOf = ({ ranges }) => ranges.reduce((sum, { count }) => sum + count, 0);
    const parts = new Map(functions.map((one) => [`${one.functionName}@${one.ranges[0].startOffset}`, countOf(one)]));
    totals.push({ parts, total: [...parts.values()].reduce((sum, count) => sum + count) });
    rmSync(counts, { recursive: true });
  }
  return totals;
}

/** A function that grows with the square hides in the total at these sizes, so each busy one is checked too. */
function expectLinear({ expect }, small, large) {
  expect(large[0].total / small[0].total).toBeGreaterThan(2);
  for (const [index, { total, parts }] of large.entries()) {
    expect(total / small[index].total).toBeLessThan(5.2);
    const isSteep = ([name, count]) => count > total / 50 && count > 10 * (small[index].parts.get(name) ?? 0);
    expect([...parts].filter(isSteep)).toEqual([]);
  }
}

for (const [name, files] of Object.entries(PROJECTS)) {
  test(`four times as much of ${name} is at most 5.2 times the work to apply, plan and destroy`, async (context) => {
    expectLinear(context, await countWork(context, files(1)), await countWork(context, files(4)));
  });
}

test('so is a plan that moves, forgets and targets instances one by one', async (context) => {
  const count = (size) => {
    const stored = (name, keys) => ({
      mode: 'managed',
      type: 'terraform_data',
      name,
      provider: 'provider["terraform.io/builtin/terraform"]',
      instances: keys.map((key) => ({ index_key: key, schema_version: 0, attributes: { id: 'x' } })),
    });
    const indexes = [...Array(size).keys()];
    const resources = [stored('a', indexes), ...indexes.map((n) => stored(`old${n}`, [undefined]))];
    const files = {
      'terraform.tfstate': JSON.stringify({ version: 4, serial: 1, lineage: 'x', resources }),
      'main.tf': `resource "terraform_data" "a" { for_each = toset([for n in range(${size}) : "k\${n}"]) }`,
      'moved.tf': times(size, (n) => `moved {\n from = terraform_data.a[${n}]\n to = terraform_data.a["k${n}"]\n}`),
      'removed.tf': times(size, (n) => `removed {\n from = terraform_data.old${n}\n lifecycle { destroy = false }\n}`),
    };
    const targets = indexes.flatMap((n) => [`old${n}`, `a[${n}]`, `a["k${n}"]`]);
    return countWork(context, files, [['plan', ...targets.map((one) => `-target=terraform_data.${one}`)]]);
  };
  expectLinear(context, await count(100), await count(400));
});

test('a chain of 50,000 references is evaluated', async (context) => {
  const cwd = scratchFolder(context, PROJECTS['a chain of locals'](50));
  context.expect(await succeed(LOAM, ['plan', '-no-color'], { cwd })).toContain('+ o = 50000');
});

test('a plan does not work out again the values that its validation already has', async (context) => {
  const [validate, plan] = await countWork(context, PROJECTS.expressions(1), [['validate'], ['plan']]);
  context.expect(plan.total / validate.total).toBeLessThan(1.1);
});

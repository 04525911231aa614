import { expect, test } from 'vitest';
import { LOAM, requires } from '../lab.ts';
import { compareSequence } from './compare.mjs';
import { pairCoverage } from './coverage.mjs';
import { program } from './observe.mjs';
import { brokenOrders } from './order.mjs';

const loam = program(LOAM);
const SEEDS = [1, 3, 5, 12, 24, 26, 259, 281, 499, 803];

for (const seed of SEEDS) {
  test.concurrent(`edit sequence ${seed} gives Terraform's plans, orders and states`, async (context) => {
    requires(context, 'terraform');
    const { differences, covered } = await compareSequence(loam, seed);
    context.expect(differences).toEqual([]);
    context.expect(covered).not.toHaveLength(0);
  });
}

test.concurrent('a plan that prints the wrong action is noticed', async (context) => {
  requires(context, 'terraform');
  const liar = async (...given) => {
    const result = await loam(...given);
    return { ...result, stdout: result.stdout.replaceAll('-/+ resource', '  ~ resource') };
  };
  const { differences } = await compareSequence(liar, 3);
  context.expect(differences.join('\n')).toContain('-/+ resource');
});

test('two features have met only if one step has both', () => {
  const { missing } = pairCoverage([new Set(['moved', 'import']), new Set(['workspace'])]);
  expect(missing).not.toContain('import + moved');
  expect(missing).toContain('moved + workspace');
});

test('an operation that jumps the queue is noticed', () => {
  const dot = '"[root] t.b" -> "[root] local.x"\n"[root] local.x" -> "[root] t.a[\\"k\\"] (destroy)"';
  const event = (type, addr, action) => ({ type, hook: { resource: { addr }, action } });
  const [a, b] = [
    ['t.a["k"]', 'delete'],
    ['t.b', 'create'],
  ].map((step) => [event('apply_start', ...step), event('apply_complete', ...step)]);
  expect(brokenOrders(dot, [...a, ...b])).toEqual([]);
  expect(brokenOrders(dot, [a[0], b[0], a[1], b[1]])).toHaveLength(1);
});

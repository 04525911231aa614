// A few `moved` blocks over very few names, so that they overlap in ways that whole projects seldom do.
import { test } from 'vitest';
import { LOAM, requires } from '../lab.ts';
import { scratchFolder } from '../support/project.mjs';
import { seeded } from '../support/random.mjs';
import { program, terraform } from './observe.mjs';

const SEEDS = Array.from({ length: Number(process.env.MOVE_SEEDS ?? 25) }, (_, seed) => seed);
const KEYS = ['', '', '', '[0]', '[1]', '["a"]'];

function generate(seed) {
  const { below, chance, pick } = seeded(seed);
  const depth = 1 + (seed % 2);
  const modules = (length) => Array.from({ length }, () => `module.${pick(['m', 'q'])}${pick(KEYS)}`);
  const inside = (steps) => [...steps, `terraform_data.${pick(['a', 'b'])}${pick(KEYS)}`].join('.');
  const resource = () => inside(modules(below(depth + 1)));
  const module = () => modules(1 + below(depth)).join('.');
  const move = () => {
    const address = chance(0.45) ? module : resource;
    const [from, to] = [address(), address()];
    // Terraform sometimes makes a move into the module itself twice.
    return to.startsWith(from) && to.slice(from.length).includes('.') ? move() : [from, to];
  };
  const moves = Array.from({ length: 2 + below(2) }, move);
  const sources = moves.map(([from]) => (from.includes('terraform_data') ? from : inside([from])));
  return { moves, objects: new Set([...sources, ...Array.from({ length: 2 + below(5) }, resource)]) };
}

function stateOf(objects) {
  const resources = {};
  for (const id of objects) {
    const [, module, name, key] = /^(?:(.*)\.)?terraform_data\.(\w)(?:\[(.*)\])?$/.exec(id);
    const provider = 'provider["terraform.io/builtin/terraform"]';
    resources[`${module} ${name}`] ??= {
      module,
      mode: 'managed',
      type: 'terraform_data',
      name,
      provider,
      instances: [],
    };
    resources[`${module} ${name}`].instances.push({ index_key: key && JSON.parse(key), attributes: { id } });
  }
  const header = { version: 4, terraform_version: '1.15.5', serial: 1, lineage: 'moves' };
  return JSON.stringify({ ...header, resources: Object.values(resources) });
}

/** Nothing is declared, so each object is planned for deletion at the address where it landed. */
async function landings(context, tool, moves, objects) {
  const folder = scratchFolder(context, {
    'main.tf': moves.map(([from, to]) => `moved {\n  from = ${from}\n  to = ${to}\n}\n`).join(''),
    'terraform.tfstate': stateOf(objects),
  });
  const { stdout } = await tool(['plan', '-json', '-refresh=false'], folder, process.env);
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .flatMap(({ type, change, diagnostic }) => {
      if (diagnostic?.severity === 'error') return [diagnostic.summary];
      return type === 'planned_change' ? [`${change.previous_resource?.addr} to ${change.resource.addr}`] : [];
    });
  return [...new Set(lines)].sort();
}

for (const seed of SEEDS) {
  test.concurrent(`moves ${seed} land where Terraform puts them, in either order`, async (context) => {
    requires(context, 'terraform');
    const { moves, objects } = generate(seed);
    const expected = await landings(context, terraform, moves, objects);
    context.expect(expected).not.toHaveLength(0);
    for (const order of [moves, moves.toReversed()])
      context.expect(await landings(context, program(LOAM), order, objects), moves.join(' ')).toEqual(expected);
  });
}

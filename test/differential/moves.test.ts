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

const REPETITIONS = [
  { text: '', keys: [''] },
  { text: 'count = 2', keys: ['[0]', '[1]'] },
  { text: 'for_each = toset(["a", "b"])', keys: ['["a"]', '["b"]'] },
];

/** A root and a child that declare some of the names, so that `count` implies moves, and both modules have blocks. */
function generateDeclared(seed) {
  const { below, chance, pick } = seeded(seed);
  const call = pick(REPETITIONS);
  const declare = () =>
    ['a', 'b']
      .map(
        (name) =>
          `resource "terraform_data" "${name}" {\n${pick(['', 'count = 1', 'count = 1', REPETITIONS[2].text])}\n}\n`,
      )
      .join('');
  // Only keys that fit the call: where it gains or loses a count, loam follows OpenTofu.
  const gone = () => pick([`module.old${pick(KEYS)}`, 'module.m[2]', 'module.m["z"]']);
  const module = () => (chance(0.8) ? `module.m${pick(call.keys)}` : gone());
  const own = (names) => `terraform_data.${pick(names)}${pick(KEYS)}`;
  const resource = (names) => (chance(0.7) ? `${module()}.` : '') + own(names);
  const [FROM, TO] = [[...'abxxyy'], [...'aabx']];
  const outer = Array.from({ length: below(3) }, () =>
    chance(0.3) ? [gone(), `module.m${pick(call.keys)}`] : [resource(FROM), resource(TO)],
  );
  const inner = Array.from({ length: below(3) }, () => [own(FROM), own(TO)]);
  // In an instance that is gone, Terraform lets two blocks have one source, and follows either at random.
  const isContested = (from) => /^module\.m\[(2|"z")\]/.test(from) && inner.some(([own]) => from.endsWith(`].${own}`));
  const moves = outer.filter(([from]) => !isContested(from));
  const objects = new Set([
    ...moves.map(([from]) => (from.includes('terraform_data') ? from : `${from}.${own(TO)}`)),
    // The same object in another instance of the module must not be affected.
    ...moves
      .flat()
      .flatMap((id) =>
        id.includes('.terraform_data') && chance(0.5) ? [module() + id.slice(id.indexOf('.terraform_data'))] : [],
      ),
    ...inner.map(([from]) => `${module()}.${from}`),
    ...Array.from({ length: 3 + below(6) }, () => resource(TO)),
  ]);
  const files = {
    'declared.tf': `module "m" {\n  source = "./m"\n${call.text}\n}\n${declare()}`,
    'm/main.tf': declare() + blocksOf(inner),
    '.terraform/modules/modules.json': JSON.stringify({ Modules: [{ Key: 'm', Source: './m', Dir: 'm' }] }),
  };
  return { moves, objects, files };
}

function blocksOf(moves) {
  return moves.map(([from, to]) => `moved {\n  from = ${from}\n  to = ${to}\n}\n`).join('');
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

/** The plan names each object that has moved or is not declared, at the address where it landed. */
async function landings(context, tool, moves, { objects, files }) {
  const folder = scratchFolder(context, {
    ...files,
    'main.tf': blocksOf(moves),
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
  // With several faults, the tools may report different ones.
  return files && stdout.includes('"severity":"error"') ? ['refused'] : [...new Set(lines)].sort();
}

for (const seed of SEEDS) {
  for (const [kind, make] of Object.entries({ undeclared: generate, declared: generateDeclared })) {
    test.concurrent(`${kind} moves ${seed} land where Terraform puts them, in either order`, async (context) => {
      requires(context, 'terraform');
      const { moves, ...project } = make(seed);
      const expected = await landings(context, terraform, moves, project);
      context.expect(expected).not.toHaveLength(0);
      const story = JSON.stringify({ moves, ...project, objects: [...project.objects] });
      for (const order of [moves, moves.toReversed()])
        context.expect(await landings(context, program(LOAM), order, project), story).toEqual(expected);
    });
  }
}

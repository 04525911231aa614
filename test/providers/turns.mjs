// Takes a real provider through a scenario's steps, with loam and Terraform taking turns on one state.
// Both plan each step and one applies it. Then the steps run again with the turns swapped, and the states are compared.
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { differencesAt } from '../differential/compare.mjs';
import { factsOf, stateFacts } from '../differential/facts.mjs';
import { LOAM } from '../lab.ts';
import { writeFiles } from '../support/project.mjs';
import { run } from '../support/run.mjs';
import { SECRET, isListed } from './listed.mjs';

const TOOLS = ['terraform', 'loam'];
const NEVER_STORED = /fleeting/;

/** Gives a line for each fault. */
export async function takeTurns(site, scenario) {
  const server = await scenario.start(site);
  const project = new Project(site, server.env);
  for (const swapped of [0, 1]) {
    rmSync(project.dir, { recursive: true, force: true });
    for (const [index, step] of scenario.steps.entries()) {
      project.step = step.name;
      writeFiles(project.dir, scenario.files(step.settings, server));
      const tool = TOOLS[(index + 1 + swapped) % 2];
      if (index === 0) await project.run(tool, ['init']);
      await step.before?.(server);
      const { flags = [], rounds } = step;
      if (rounds) await project.converge(tool, rounds);
      else if (swapped) await project.run(tool, ['apply', '-auto-approve', ...flags]);
      else await project.comparePlans(step).then(() => project.run(tool, ['apply', `${tool}.plan`]));
      if (step.served) project.compare('server', step.served, await server.read());
      if (tool === 'loam') await project.run(tool, ['show']);
      project.checkState(tool, scenario.volatile);
    }
  }
  return project.faults;
}

class Project {
  faults = [];
  step;
  #states = {};

  constructor(site, env) {
    this.dir = site.path('project');
    this.env = { ...process.env, HOME: site.dir, ...env };
  }

  async run(tool, [command, ...args]) {
    const line = `${tool} ${command} ${args.join(' ')}`;
    const options = { cwd: this.dir, env: { ...this.env, TF_INPUT: '0' } };
    const result = await run(tool === 'loam' ? LOAM : tool, [command, '-no-color', ...args], options);
    const output = result.stdout + result.stderr;
    if (process.env.VERBOSE) console.error(`--- ${this.step}: ${line}\n${output}`);
    if (result.code !== 0) throw new Error([...this.faults, `${this.step}: ${line} failed`, output].join('\n'));
    const leak = output.split('\n').find((text) => (args.includes('-json') ? NEVER_STORED : SECRET).test(text));
    if (tool === 'loam' && leak) this.faults.push(`${this.step}: ${line} printed a secret: ${leak}`);
    return result;
  }

  /** Terraform gets there with `-target`: `rounds` has the targets of each apply but the last. */
  async converge(tool, rounds) {
    const targeted = [...rounds, []].map((targets) => targets.map((target) => `-target=${target}`));
    for (const flags of tool === 'loam' ? [['-converge']] : targeted)
      await this.run(tool, ['apply', '-auto-approve', ...flags]);
  }

  async comparePlans({ flags = [], actions }) {
    const [theirs, ours] = await Promise.all(TOOLS.map((tool) => this.#plan(tool, flags)));
    this.compare('plans', theirs, ours, (found) => isListed(found, ours));
    const changes = Object.entries(ours.plan.changes).flatMap(([address, { change }]) => {
      const words = [change.importing && 'import', ...change.actions].filter((word) => word && word !== 'no-op');
      return words.length > 0 ? [[address, words.join(' ')]] : [];
    });
    if (actions) this.compare('actions', actions, Object.fromEntries(changes));
  }

  async #plan(tool, flags) {
    const plan = await this.run(tool, ['plan', '-lock=false', `-out=${tool}.plan`, ...flags]);
    const show = await this.run(tool, ['show', '-json', `${tool}.plan`]);
    const { planned_values, prior_state, configuration } = JSON.parse(show.stdout);
    const byAddress = ({ root_module: { resources = [], ...root }, ...values } = { root_module: {} }) => ({
      ...values,
      ...root,
      ...Object.fromEntries(resources.map((one) => [one.address, one])),
    });
    const values = { planned: byAddress(planned_values), prior: byAddress(prior_state?.values) };
    return { ...factsOf({ plan, show, calls: [] }), ...values, configuration };
  }

  /** `volatile` matches the paths of values that the server makes anew each time. */
  checkState(tool, volatile) {
    const states = (this.#states[this.step] ??= {});
    states[tool] = stateFacts(readFileSync(join(this.dir, 'terraform.tfstate'), 'utf8'));
    if (states.terraform && states.loam) {
      const isVolatile = (found) => found.theirs && found.ours && volatile?.test(found.path);
      this.compare('state', states.terraform, states.loam, isVolatile);
    }
    for (const entry of readdirSync(this.dir, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      const isWritten = entry.isFile() && !path.includes('/.terraform/providers/');
      if (isWritten && NEVER_STORED.test(readFileSync(path, 'latin1')))
        this.faults.push(`${this.step}: ${path} holds a secret`);
    }
  }

  compare(what, expected, actual, isExcused) {
    for (const { path, theirs, ours } of differencesAt(what, expected, actual)) {
      if (isExcused?.({ path, theirs, ours })) continue;
      this.faults.push(`${this.step}: ${path}: expected ${JSON.stringify(theirs)}, got ${JSON.stringify(ours)}`);
    }
  }
}

// Times a plan with nothing to change, against a real Kubernetes API server and a real Vault. In a shell of the lab:
// unshare -rn sh -c 'ip link set lo up && node --import tsx tools/bench/servers.mjs'
import { cpSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { Site } from '../../test/backends/servers/processes.ts';
import { writeFiles } from '../../test/support/project.mjs';
import { succeed } from '../../test/support/run.mjs';
import { loam } from '../prepare.mjs';

const TOOLS = { terraform: 'terraform', tofu: 'tofu', loam };
const RUNS = 5;

// A provider with unknown settings falls back to a default address.
if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('this must run with no network but loopback');

async function medianPlan(call) {
  const seconds = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    const text = await call('plan', '-no-color');
    seconds.push((performance.now() - start) / 1000);
    if (!/No changes|0 to add, 0 to change, 0 to destroy/.test(text)) throw new Error(`a change is planned:\n${text}`);
  }
  return seconds.toSorted((a, b) => a - b)[RUNS >> 1];
}

for (const name of ['kubernetes', 'vault']) {
  const scenario = await import(`../../test/providers/scenarios/${name}.mjs`);
  const site = new Site();
  try {
    const server = await scenario.start(site);
    const env = { ...process.env, HOME: site.dir, NODE_EXTRA_CA_CERTS: undefined, ...server.env };
    const folderFor = async (tool, folder) => {
      const call = (...args) => succeed(TOOLS[tool], args, { cwd: site.path(folder), env });
      writeFiles(site.path(folder), scenario.files(undefined, server));
      await call('init');
      return call;
    };
    const base = await folderFor('loam', 'base');
    await base('apply', '-auto-approve', '-converge');
    await base('apply', '-auto-approve');
    const cells = [];
    for (const tool of Object.keys(TOOLS)) {
      const call = await folderFor(tool, tool);
      cpSync(site.path('base/terraform.tfstate'), site.path(`${tool}/terraform.tfstate`));
      cells.push((await medianPlan(call)).toFixed(2));
    }
    const count = (await base('state', 'list')).trim().split('\n').length;
    console.log(`| ${name} replan, ${count} resources | ${cells.join(' | ')} |`);
  } finally {
    await site.stop();
  }
}

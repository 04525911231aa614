// Runs one scenario, and exits 1 if it finds a fault. providers.test.ts starts it in a network namespace.
import { networkInterfaces } from 'node:os';
import { Site } from '../backends/servers/processes.ts';
import { takeTurns } from './turns.mjs';

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('this must run with no network but loopback');

const scenario = await import(`./scenarios/${process.argv[2]}.mjs`);
const site = new Site();
try {
  const faults = await takeTurns(site, scenario);
  console.log(faults.join('\n') || `${scenario.steps.length} steps agree`);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await site.stop();
}

// Times loam beside the peers: npm run bench -- [--scale N] [--runs N] [--peers LIST] [--loam PROGRAM] [WORKLOAD...]
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { useLab } from '../lab.mjs';
import { loam, prepare } from '../prepare.mjs';
import { measure, onePass } from './measure.mjs';
import { WORKLOADS } from './workloads.mjs';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: text('1'), runs: text('3'), peers: text('terraform,tofu'), loam: text(loam) },
});
const peers = values.peers.split(',').filter(Boolean);
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

prepare();
useLab();
// Node parses that file at every start, and few users set it.
delete process.env.NODE_EXTRA_CA_CERTS;
process.env.MOTO_EC2_LOAD_DEFAULT_AMIS = 'false';
const nodeStart = median(
  Array.from(
    { length: 15 },
    () => measure([process.execPath, '-e', '0'], '.', { ...process.env, HOME: tmpdir() }).seconds,
  ),
);
console.log(`node -e 0 takes ${nodeStart.toFixed(3)} s\n`);
const header = ['Workload', ...peers, 'loam', 'Floor', ...(peers.length > 0 ? ['Ratio'] : []), 'MiB'];
printRow(header);
printRow(header.map(() => '---'));

for (const name of positionals.length > 0 ? positionals : Object.keys(WORKLOADS)) {
  const workload = WORKLOADS[name];
  // The peers lack what such a workload measures.
  const tools = [...(workload.isOwn ? [] : peers), resolve(values.loam)];
  const blanks = workload.isOwn ? peers.map(() => '') : [];
  const passes = tools.map(() => []);
  for (let run = 0; run < Number(values.runs); run++) {
    for (const [index, tool] of tools.entries())
      passes[index].push(await onePass(tool, workload, Number(values.scale)));
  }
  const watched = await onePass(loam, workload, Number(values.scale), { notesWaiting: true });
  for (const step of [...(workload.server === 'aws' ? ['init'] : []), ...Object.keys(workload.steps)]) {
    const medians = (figure) => passes.map((own) => median(own.map((pass) => pass[step][figure])));
    const seconds = medians('seconds');
    const agree = new Set(passes.flat().map((pass) => pass[step].outcome)).size === 1;
    if (!agree) process.exitCode = 1;
    printRow([
      `${name} ${step}${agree ? '' : ' (RESULTS DIFFER)'}`,
      ...blanks,
      ...[...seconds, nodeStart + watched[step].waiting].map((figure) => figure.toFixed(2)),
      ...(peers.length > 0
        ? [workload.isOwn ? '' : `${(Math.min(...seconds.slice(0, -1)) / seconds.at(-1)).toFixed(1)}x`]
        : []),
      medians('mib').map(Math.round).join(' / '),
    ]);
  }
}

// Runs test/parity/compare on every folder of other people's projects that works offline. It rewrites the checkouts.
//   node tools/sweep.mjs CHECKOUTS [--modes validate,plan,test,apply] [--match REGEXP] [--no-aws] [--list] [--loam PATH]
// Results gather in CHECKOUTS/results.jsonl, and a later run does only what is not there. docs/comparisons.md has the method.
import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { labEnvironment } from './lab.mjs';
import { foldersUnder, reasonToSkip, survey } from './sweep/folders.mjs';
import { localize } from './sweep/localize.mjs';

const SECONDS_FOR_EACH = 240;
const VERDICTS = { 0: 'same', 1: 'differs', 2: 'both fail', 124: 'timed out' };
const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    modes: { type: 'string', default: 'validate,plan,test' },
    match: { type: 'string', default: '' },
    'no-aws': { type: 'boolean', default: false },
    list: { type: 'boolean', default: false },
    loam: { type: 'string', default: inProject('bin/loam.js') },
  },
});
const modes = options.modes.split(',');
if (positionals.length !== 1 || !modes.every((mode) => /^(validate|plan|test|apply)$/.test(mode))) {
  console.error('Give one folder of checkouts, and modes from validate, plan, test and apply.');
  process.exit(1);
}
const root = resolve(positionals[0]);
const resultsFile = join(root, 'results.jsonl');
const results = existsSync(resultsFile)
  ? readFileSync(resultsFile, 'utf8').split('\n').filter(Boolean).map(JSON.parse)
  : [];
const resultOf = (folder, mode) => results.findLast((result) => result.folder === folder && result.mode === mode);

/** `compare` copies its tree twice, so it gets only the checkouts that hold the folder's modules. */
function compare(folder, mode, { modules }) {
  const scratch = mkdtempSync(join(tmpdir(), 'sweep-'));
  const tree = join(scratch, 'tree');
  for (const checkout of new Set(modules.map((module) => relative(root, module).split(sep)[0]))) {
    cpSync(join(root, checkout), join(tree, checkout), { recursive: true, verbatimSymlinks: true });
  }
  const started = Date.now();
  const command = [`${SECONDS_FOR_EACH}`, inProject('test/parity/compare'), resolve(options.loam), mode, tree, folder];
  const { status, stdout } = spawnSync('timeout', command, { env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  rmSync(scratch, { recursive: true, force: true });
  const seconds = Math.round((Date.now() - started) / 1000);
  const result = { folder, mode, verdict: VERDICTS[status] ?? 'differs', seconds, output: stdout.slice(0, 20_000) };
  appendFileSync(resultsFile, `${JSON.stringify(result)}\n`);
  results.push(result);
  console.log(`${result.verdict}: ${mode} ${folder}`);
  return result;
}

function verdictOf(folder, mode, found) {
  const reason = reasonToSkip(found, mode);
  if (reason) return `skipped: ${reason}`;
  const known = resultOf(folder, mode);
  if (known) return known.verdict;
  if (mode === 'apply' && resultOf(folder, 'plan')?.verdict !== 'same') return 'skipped: no plan';
  if (!options.list) return compare(folder, mode, found).verdict;
  console.log(`to run: ${mode} ${folder} (${[...found.providers].join(' ')})`);
  return 'not run';
}

const env = labEnvironment();
localize(root);
const totals = {};
for (const path of foldersUnder(root)) {
  const folder = relative(root, path);
  if (!new RegExp(options.match).test(folder)) continue;
  const found = survey(path);
  if (options['no-aws'] && found.providers.has('aws')) continue;
  for (const mode of modes.filter((name) => name !== 'test' || found.hasTests)) {
    const row = (totals[verdictOf(folder, mode, found)] ??= {});
    row[mode] = (row[mode] ?? 0) + 1;
  }
}
console.table(totals);
process.exitCode = totals.differs ? 1 : 0;

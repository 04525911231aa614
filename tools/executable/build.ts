// Writes one executable from dist/ and the Node that runs this. An argument names another place for it.
// --snapshot lets tests have what a release has, on any Node.
import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const DIST = join(ROOT, 'dist');
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
const { values, positionals } = parseArgs({ allowPositionals: true, options: { snapshot: { type: 'boolean' } } });

// An older Node obeys NODE_OPTIONS, and does not start from a snapshot at all if that changes one of V8's flags.
const ignoresNodeOptions = major > 24 || (major === 24 && minor >= 7) || (major === 22 && minor >= 20);
const useSnapshot = values.snapshot ?? ignoresNodeOptions;

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
}

/** Puts the bundle and its code cache where the main script reads them. */
function copyBundle(folder: string): void {
  const bundle = readFileSync(join(DIST, 'cli.cjs'), 'latin1');
  // The cache fits only the text that bin/loam.js compiled.
  writeFileSync(join(folder, 'cli.js'), `(function (require, module) {${bundle}\n})`, 'latin1');
  const cache = `cli-${bundle.slice(-16)}-${process.versions.v8}-${process.arch}.cache`;
  copyFileSync(join(DIST, cache), join(folder, 'cli.cache'));
}

function assets(): Record<string, string> {
  const libraries = readdirSync(join(DIST, 'vendor')).map((name) => `vendor/${name}`);
  const lock = `native/lock-${process.platform}-${process.arch}.node`;
  const bundle: Record<string, string> = useSnapshot ? {} : { 'cli.js': 'cli.js', 'cli.cache': 'cli.cache' };
  return { ...bundle, ...Object.fromEntries([...libraries, lock].map((name) => [name, join(DIST, name)])) };
}

function writeExecutable(target: string, folder: string): void {
  const [main, blob] = ['start.cjs', join(folder, 'sea.blob')];
  copyBundle(folder);
  const entryPoints = [join(ROOT, 'tools', 'executable', useSnapshot ? 'start.ts' : 'start-plain.ts')];
  buildSync({
    entryPoints,
    outfile: join(folder, main),
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
  });
  const canInject = major > 25 || (major === 25 && minor >= 5);
  const config = {
    main,
    output: canInject ? target : blob,
    assets: assets(),
    useSnapshot,
    disableExperimentalSEAWarning: true,
    // Node 20 knows neither of these. The signal would open a debugger on a process that holds secrets.
    execArgv: ['--disable-sigusr1'],
    execArgvExtension: 'none',
  };
  writeFileSync(join(folder, 'sea.json'), JSON.stringify(config));
  // This process's heap ends up in the executable, so it gets none of our variables.
  const options = { cwd: folder, env: { SystemRoot: process.env.SystemRoot }, stdio: 'pipe' } as const;
  execFileSync(process.execPath, [canInject ? '--build-sea' : '--experimental-sea-config', 'sea.json'], options);
  if (!canInject) inject(blob, target);
  // macOS runs no program whose signature is broken. This one names no signer.
  if (process.platform === 'darwin') run('codesign', '--force', '--sign', '-', target);
}

function inject(blob: string, target: string): void {
  copyFileSync(process.execPath, target);
  chmodSync(target, 0o755);
  if (process.platform === 'darwin') run('codesign', '--remove-signature', target);
  const postject = join(ROOT, 'node_modules', 'postject', 'dist', 'cli.js');
  run(
    process.execPath,
    postject,
    target,
    'NODE_SEA_BLOB',
    blob,
    '--sentinel-fuse',
    FUSE,
    '--macho-segment-name',
    'NODE_SEA',
  );
}

if (!readFileSync(process.execPath).includes(FUSE)) {
  console.error(`${process.execPath} keeps its code in a shared library, so no single file can be made of it.`);
  console.error('Run this with a build from nodejs.org.');
  process.exit(1);
}
const target = resolve(positionals[0] ?? join(DIST, 'executable', process.platform === 'win32' ? 'loam.exe' : 'loam'));
const folder = mkdtempSync(join(tmpdir(), 'loam-executable-'));
try {
  mkdirSync(dirname(target), { recursive: true });
  writeExecutable(target, folder);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
console.log(`Wrote ${target}`);

// Writes one executable from dist/ and the Node that runs this. An argument names another place for it.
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

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const DIST = join(ROOT, 'dist');
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
}

/** Puts the bundle and its code cache where start.ts reads them. */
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
  return Object.fromEntries([...libraries, lock].map((name) => [name, join(DIST, name)]));
}

function writeExecutable(target: string, folder: string): void {
  const [main, blob] = ['start.cjs', join(folder, 'sea.blob')];
  copyBundle(folder);
  const entryPoints = [join(ROOT, 'tools', 'executable', 'start.ts')];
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
    useSnapshot: true,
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
const target = resolve(process.argv[2] ?? join(DIST, 'executable', process.platform === 'win32' ? 'loam.exe' : 'loam'));
const folder = mkdtempSync(join(tmpdir(), 'loam-executable-'));
try {
  mkdirSync(dirname(target), { recursive: true });
  writeExecutable(target, folder);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
console.log(`Wrote ${target}`);

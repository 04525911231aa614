// Writes this platform's part of a release: the executable with its licences as a zip, and a CycloneDX list of what is in it.
// Two arguments name another executable and another folder.
import { zipSync } from 'fflate';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { bundledPackages, noticesOf } from './notices.mjs';
import { root } from './prepare.mjs';

const PROGRAM = process.platform === 'win32' ? 'loam.exe' : 'loam';
const [executable = join(root, 'dist', 'executable', PROGRAM), folder = join(root, 'dist', 'release')] =
  process.argv.slice(2);
const { version, license } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as Record<string, string>;
const packages = await bundledPackages();

/** An apply takes the state's lock, so this also shows that the addon loads here. It gives the platform's name. */
function tryOut(): string {
  const cwd = mkdtempSync(join(tmpdir(), 'loam-release-'));
  const env = { HOME: cwd, USERPROFILE: cwd, LOCALAPPDATA: cwd, SystemRoot: process.env.SystemRoot };
  const loam = (...args: string[]): string => execFileSync(resolve(executable), args, { cwd, env, encoding: 'utf8' });
  try {
    cpSync(join(root, 'examples', 'hello', 'main.tf'), join(cwd, 'main.tf'));
    loam('apply', '-auto-approve');
    loam('plan', '-detailed-exitcode');
    if (!loam('version').includes(`(loam ${version})`)) throw new Error(`The executable is not loam ${version}.`);
    return (JSON.parse(loam('version', '-json')) as { platform: string }).platform;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

function isMusl(): boolean {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return process.platform === 'linux' && !header.glibcVersionRuntime;
}

/** It also covers the libraries inside Node. */
function nodeLicence(): Buffer {
  const places = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE'];
  const path = places.map((place) => join(dirname(process.execPath), place)).find((each) => existsSync(each));
  if (!path) throw new Error(`Node's LICENSE is not near ${process.execPath}. Use a build from nodejs.org.`);
  return readFileSync(path);
}

function archive(): Uint8Array {
  const UNIX = 3;
  const file = (bytes: Buffer, mode: number): [Buffer, object] => [bytes, { os: UNIX, attrs: (0o100000 | mode) << 16 }];
  return zipSync({
    [PROGRAM]: file(readFileSync(executable), 0o755),
    'LICENSE.txt': file(readFileSync(join(root, 'LICENSE')), 0o644),
    'NOTICES.txt': file(Buffer.from(noticesOf(packages)), 0o644),
    'NODE-LICENSE.txt': file(nodeLicence(), 0o644),
  });
}

function billOfMaterials(): object {
  const libraries = packages.map(({ name, version, licence }) => ({
    type: 'library',
    name,
    version,
    purl: `pkg:npm/${name.replace('@', '%40')}@${version}`,
    licenses: [{ expression: licence }],
  }));
  const node = process.versions.node;
  return {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: { type: 'application', name: 'loam', version, licenses: [{ expression: license }] } },
    components: [
      { type: 'platform', name: 'node', version: node, cpe: `cpe:2.3:a:nodejs:node.js:${node}:*:*:*:*:*:*:*` },
      ...libraries,
    ],
  };
}

const base = join(folder, `loam_${version}_${tryOut()}${isMusl() ? '_musl' : ''}`);
mkdirSync(folder, { recursive: true });
writeFileSync(`${base}.zip`, archive());
writeFileSync(`${base}.cdx.json`, `${JSON.stringify(billOfMaterials(), null, 2)}\n`);
console.log(`Wrote ${base}.zip and its .cdx.json`);

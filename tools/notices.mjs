// Writes dist/NOTICES.txt: the licence of every package that has code in dist/.
import { build } from 'esbuild';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUNDLE_OPTIONS } from './bundle-options.mjs';
import { KEPT_WHOLE, LEFT_OUT } from './lazy-libraries.mjs';
import { root } from './prepare.mjs';

// Any other licence stops the build until somebody has read it.
const MAY_BE_BUNDLED = /^(MIT|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0|Unlicense)$/;
// These let the user choose, and loam takes them under the licence given here.
const CHOSEN = new Map([['(BSD-3-Clause OR GPL-2.0)', 'BSD-3-Clause']]);
const NOTICE_FILE = /^(licen[sc]e|copying|notice)/i;
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
// The LGPL asks for a copy of this too.
const GPL = new URL('GPL-3.0.txt', import.meta.url);
const RULE = '-'.repeat(78);

export async function writeNotices() {
  writeFileSync(join(root, 'dist', 'NOTICES.txt'), noticesOf(await bundledPackages()));
}

export function noticesOf(packages) {
  const preface = 'loam contains the packages below, each under its own licence.\n';
  return preface + packages.map(({ name, version, notice }) => `\n${RULE}\n${name} ${version}\n${notice}\n`).join('');
}

export async function bundledPackages() {
  const packages = new Map();
  for (const folder of await bundledFolders()) {
    const manifest = manifestOf(folder);
    const { name, version } = manifest;
    const licence = CHOSEN.get(licenceOf(manifest)) ?? licenceOf(manifest);
    packages.set(`${name} ${version}`, { name, version, licence, notice: noticeOf(folder, manifest, licence) });
  }
  return [...packages.keys()].sort().map((title) => packages.get(title));
}

/** Found by bundling everything at once, so that the list cannot drift from the code. */
async function bundledFolders() {
  const { metafile } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: ['src/cli/main.ts', 'src/views/page/main.ts'],
    outdir: 'dist',
    // The lock's addon is shipped without its own loader.
    external: [...LEFT_OUT, '*?raw', 'require-addon', 'which-runtime'],
    write: false,
    metafile: true,
  });
  return new Set(Object.keys(metafile.inputs).flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
}

function noticeOf(folder, manifest, licence) {
  const names = licence.replace(/[()]/g, '').split(/ AND | OR /);
  const isKeptWhole = KEPT_WHOLE.has(manifest.name) && licence === 'LGPL-3.0+';
  if (!isKeptWhole && !names.every((name) => MAY_BE_BUNDLED.test(name))) {
    throw new Error(
      `${manifest.name} is bundled, but its licence is "${licence}". Read that, and then allow it in tools/notices.mjs.`,
    );
  }
  const files = readdirSync(join(root, folder), { withFileTypes: true }).filter(
    (entry) => entry.isFile() && NOTICE_FILE.test(entry.name),
  );
  const texts = files.map(({ name }) => readFileSync(join(root, folder, name), 'utf8').trim());
  const author = manifest.author?.name ?? manifest.author;
  const source = manifest.repository?.url ?? manifest.repository;
  const facts = [`Licence: ${licence}`, author && `Author: ${author}`, source && `Source: ${source}`].filter(Boolean);
  const terms = isKeptWhole ? [howToReplace(manifest), ...texts, readFileSync(GPL, 'utf8').trim()] : texts;
  return [facts.join('\n'), ...terms].join('\n\n');
}

function howToReplace({ name, version }) {
  return `This library and its use are covered by the GNU Lesser General Public License, which follows with the GNU General
Public License that it extends. loam has its makers' own build, unchanged. Its source is the tag v${version} at the
address above. To use another build, replace dist/vendor/${name}-${version}.cjs in loam's npm package.
For the executable, replace that file in loam's built source and run: npx tsx tools/executable/build.ts`;
}

function licenceOf({ license, licenses }) {
  return license?.type ?? license ?? licenses?.[0]?.type ?? 'not stated';
}

function manifestOf(folder) {
  return JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
}

// An esbuild plugin that makes plain imports lazy. Each library is bundled into dist/vendor, and the
// importer gets a shim whose getters load it, so synchronous code pays only for what it calls.
import { build } from 'esbuild';
import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const CHEAP_BUILTINS = new Set(['node:fs', 'node:path', 'node:util', 'node:events', 'node:buffer', 'node:url']);
const EVERY_COMMAND_NEEDS = /^@exodus\/bytes\//;
// Optional native parts of pg and ssh2: both work without them.
export const LEFT_OUT = ['pg-native', 'cpu-features', '*.node'];
/** LGPL libraries. Each is its makers' own build, unchanged and in a file of its own, so that a user can replace it. */
export const KEPT_WHOLE = new Map([['openpgp', 'dist/node/openpgp.min.cjs']]);

const packageOf = (specifier) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');

export function lazyLibraries(root, options) {
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

  async function shim(specifier) {
    if (specifier.startsWith('node:')) return shimSource(specifier);
    const version = manifest.devDependencies[packageOf(specifier)];
    const file = `vendor/${specifier.replace('@', '').replaceAll('/', '-')}-${version}.cjs`;
    const outfile = join(root, 'dist', file);
    if (KEPT_WHOLE.has(specifier)) {
      mkdirSync(dirname(outfile), { recursive: true });
      if (!existsSync(outfile)) copyFileSync(join(root, 'node_modules', specifier, KEPT_WHOLE.get(specifier)), outfile);
    } else if (!existsSync(outfile)) {
      await build({ ...options, entryPoints: [specifier], outfile, minify: true, keepNames: true, external: LEFT_OUT });
    }
    return shimSource(`./${file}`);
  }

  return {
    name: 'lazy-libraries',
    setup(bundler) {
      bundler.onResolve({ filter: /./, namespace: 'lazy' }, ({ path }) => ({ path, external: true }));
      bundler.onResolve({ filter: /^[^./]/, namespace: 'file' }, ({ path, kind }) =>
        kind === 'entry-point' || CHEAP_BUILTINS.has(path) || EVERY_COMMAND_NEEDS.test(path)
          ? undefined
          : { path, namespace: 'lazy' },
      );
      bundler.onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => ({ contents: await shim(path) }));
    },
  };
}

// The exports stand on the prototype, where esbuild's wrapper does not go through them one by one.
function shimSource(target) {
  return `let library;
const load = () => (library ??= require(${JSON.stringify(target)}));
const exported = new Proxy({}, { get: (_, name) => (name === '__esModule' ? undefined : load()[name]) });
module.exports = Object.setPrototypeOf((...args) => load()(...args), exported);`;
}

// Builds dist/library.cjs, which shares the libraries in dist/vendor with the command.
import { build } from 'esbuild';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUNDLE_OPTIONS, bundlePlugins } from './bundle-options.mjs';
import { root } from './prepare.mjs';

export async function buildLibrary() {
  await build({
    ...BUNDLE_OPTIONS,
    entryPoints: ['src/library/index.ts'],
    outfile: 'dist/library.cjs',
    // Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    plugins: bundlePlugins(),
  });
  copyFileSync(join(root, 'src', 'library', 'api.d.ts'), join(root, 'dist', 'library.d.cts'));
}

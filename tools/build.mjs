// Builds dist/: one bundle of our own code, and one file per library that loads on first use.
import { build } from 'esbuild';
import { BUNDLE_OPTIONS, bundlePlugins } from './bundle-options.mjs';
import { fillCodeCache, writeBundle } from './code-cache.mjs';
import { languageServer } from './language-server.mjs';
import { root } from './prepare.mjs';

try {
  const { outputFiles } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: { cli: 'src/cli/main.ts' },
    write: false,
    plugins: [languageServer(root, BUNDLE_OPTIONS, bundlePlugins), ...bundlePlugins()],
  });
  writeBundle(root, outputFiles[0].text);
  fillCodeCache(root);
} catch (error) {
  if (!error.errors) throw error;
  process.exitCode = 1;
}

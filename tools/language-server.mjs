// An esbuild plugin that puts the language server in dist/vendor, beside the libraries that load on first use.
import { build } from 'esbuild';
import { join } from 'node:path';

const FILE = 'vendor/loam-lsp.cjs';

/** The server has its own copy of the engine, and finds libraries with the command's `require`. */
export function languageServer(root, options, plugins) {
  return {
    name: 'language-server',
    setup(bundler) {
      bundler.onResolve({ filter: /\/lsp\/index\.ts$/ }, () => ({ path: FILE, namespace: 'server' }));
      bundler.onResolve({ filter: /./, namespace: 'server' }, ({ path }) => ({ path, external: true }));
      bundler.onLoad({ filter: /./, namespace: 'server' }, async () => {
        await build({
          ...options,
          entryPoints: ['src/lsp/index.ts'],
          outfile: join(root, 'dist', FILE),
          minifyWhitespace: true,
          minifySyntax: true,
          banner: { js: 'module.exports = (require, module) => {' },
          footer: { js: 'return module.exports; };' },
          plugins: plugins(),
        });
        return { contents: `module.exports = require('./${FILE}')(require, {});` };
      });
    },
  };
}

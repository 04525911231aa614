// The tests that need nothing but Node, for the edit loop.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: [
      'src/**/*.test.ts',
      'test/{functions,hcl}/*.test.ts',
      'test/engine/{deferral,order,unexpected-errors}.test.ts',
      'test/review/{converge,markdown}.test.ts',
      'test/toolchain/library-features.test.ts',
    ],
    // These start real providers, or need openssl.
    exclude: ['src/adapters/plugin/plugin.test.ts', 'src/system/net/http-client.test.ts'],
    // The files share loaded modules, which halves the time.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
  },
});

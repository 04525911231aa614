// The executable's main script. It runs once, in the build, and each start goes on from a snapshot of its heap:
// with the bundle compiled and its modules loaded, but no command run.
import { readFileSync } from 'node:fs';
import { startupSnapshot } from 'node:v8';
import { Script } from 'node:vm';
import type * as Cli from '../../src/cli/main.ts';
import { load } from './load.ts';
import { sealed, sealedModule } from './sealed.ts';

function compile(): (require: typeof load, module: object) => void {
  const script = new Script(readFileSync('cli.js', 'latin1'), {
    filename: 'cli.cjs',
    cachedData: readFileSync('cli.cache'),
  });
  if (script.cachedDataRejected) throw new Error('The code cache does not fit. Build again without NODE_OPTIONS.');
  return script.runInThisContext();
}

const bundle = compile();
const cli = {} as { exports: typeof Cli };
void sealed(() => {
  bundle((name) => (startupSnapshot.isBuildingSnapshot() ? sealedModule(name) : load(name)), cli);
  return cli.exports.preload();
}).then(() => startupSnapshot.setDeserializeMainFunction(() => cli.exports.start()));

// The executable's main script where there is no snapshot. It runs at each start, as bin/loam.js does.
import { Script } from 'node:vm';
import type * as Cli from '../../src/cli/main.ts';
import { asset, load } from './load.ts';

const script = new Script(asset('cli.js').toString('latin1'), { filename: 'cli.cjs', cachedData: asset('cli.cache') });
const cli = {} as { exports: typeof Cli };
script.runInThisContext()(load, cli);
void cli.exports.start();

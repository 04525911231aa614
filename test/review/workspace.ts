import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOAM } from '../lab.ts';
import { scratchFolder, writeFiles } from '../support/project.mjs';
import { run, succeed } from '../support/run.mjs';

/** A folder in which loam or a peer runs. `onDone` is handed its removal. */
export function workspace(onDone, files = {}) {
  const dir = scratchFolder({ onTestFinished: onDone }, files);
  const options = { cwd: dir, env: { ...process.env, NO_COLOR: '1', TF_INPUT: '0' } };
  return {
    dir,
    write: (more) => writeFiles(dir, more),
    attempt: (program, args) => run(program, args, options),
    read: (name) => readFileSync(join(dir, name), 'utf8'),
    loam: (...args) => succeed(LOAM, args, options),
    terraform: (...args) => succeed('terraform', args, options),
  };
}

import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { LOAM } from '../lab.ts';
import { scratchFolder } from '../support/project.mjs';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** For tests that run one at a time, and so need not pass their context. */
export const scratch = (files) => scratchFolder({ onTestFinished }, files);

/** Runs a command line in the system's shell. */
export function shell(line, cwd, env = process.env) {
  return spawnSync(line, { cwd, env, shell: true, encoding: 'utf8' });
}

/** Gives the standard output of a command line that must succeed. */
export function succeed(line, cwd, env) {
  const { status, stdout, stderr } = shell(line, cwd, env);
  expect(status, `${line}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

export function withLoamOnPath(folder = scratch()) {
  symlinkSync(LOAM, join(folder, 'loam'));
  return {
    ...process.env,
    PATH: `${folder}${delimiter}${process.env.PATH}`,
    LOAM_CACHE_DIR: join(folder, 'cache'),
    PRE_COMMIT_HOME: folder,
  };
}

export function commitAll(folder) {
  succeed(
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm files',
    folder,
  );
}

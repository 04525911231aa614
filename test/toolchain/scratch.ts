import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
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

export function commitAll(folder) {
  succeed(
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm files',
    folder,
  );
}

/** The examples of a page under docs/: code blocks marked `file=PATH`, and the commands of its `console` blocks. */
export function examplesOf(page) {
  const text = readFileSync(join(ROOT, 'docs', page), 'utf8');
  const files = Object.fromEntries(
    [...text.matchAll(/^```\w+ file=(\S+)\n([^]*?)^```/gm)].map(([, path, body]) => [path, body]),
  );
  const commands = [...text.matchAll(/^```console\n([^]*?)^```/gm)]
    .flatMap(([, body]) => body.split(/^\$ /m).slice(1))
    .map((entry) => ({ line: entry.split('\n')[0], output: entry.slice(entry.indexOf('\n') + 1) }));
  return { files, commands };
}

/** A command that is shown without output may print anything. */
export function expectCommands(commands, cwd, env) {
  expect(commands.length).toBeGreaterThan(0);
  for (const { line, output } of commands) {
    const printed = succeed(line, cwd, env);
    if (output) expect(printed).toBe(output);
  }
}

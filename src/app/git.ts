import { spawnSync } from 'node:child_process';
import { withoutGitHookVariables } from '../system/net/index.ts';
import type { RootModule } from './root/root-module.ts';

const MAX_OUTPUT_BYTES = 2 ** 30;

/** Undefined if git failed, or is not there. */
export function gitBytes({ env }: RootModule, cwd: string, args: readonly string[]): Buffer | undefined {
  const { status, stdout } = spawnSync('git', args, {
    cwd,
    env: withoutGitHookVariables(env),
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  return status === 0 ? stdout : undefined;
}

export function git(root: RootModule, cwd: string, args: readonly string[]): string | undefined {
  return gitBytes(root, cwd, args)?.toString();
}

import { spawn } from 'node:child_process';
import { Failure, codeOf, messageOf } from '../../base/index.ts';
import { redactUrls } from './redact.ts';
import type { Environment } from './proxy.ts';
import { withVariables } from './variables.ts';
import { type Launch, windowsLaunch } from './windows-programs.ts';

export interface ProgramOptions {
  readonly env: Environment;
  readonly cwd?: string;
  readonly input?: string;
}

/** Runs a program that fetches for us (git, a credentials helper), without a shell, and gives its output. */
export async function runProgram(program: string, args: readonly string[], options: ProgramOptions): Promise<string> {
  const failure = (detail: string): Failure =>
    new Failure({ code: 'failed-to-run-program', summary: `Failed to run ${program}` }, redactUrls(detail));
  const missing = `${program} is not installed, or not on the PATH`;
  let launch: Launch | undefined = { file: program, args };
  try {
    if (process.platform === 'win32')
      launch = windowsLaunch(program, args, { ...options, env: withVariables(options.env) });
  } catch (error) {
    throw failure(messageOf(error));
  }
  if (!launch) throw failure(missing);
  const { windowsVerbatimArguments } = launch;
  const child = spawn(launch.file, launch.args, {
    env: options.env,
    cwd: options.cwd,
    windowsHide: true,
    windowsVerbatimArguments,
  });
  const [output, errors]: [Buffer[], Buffer[]] = [[], []];
  child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
  child.stderr.on('data', (chunk: Buffer) => errors.push(chunk));
  // A program that exits without reading its input is judged by its exit code alone.
  child.stdin.on('error', () => {}).end(options.input);
  return new Promise((resolve, reject) => {
    child.on('error', (error) => reject(failure(codeOf(error) === 'ENOENT' ? missing : error.message)));
    child.on('close', (code, signal) => {
      if (code === 0) return resolve(Buffer.concat(output).toString());
      const said = Buffer.concat(errors).toString().trim().replace(/^/gm, '  ');
      reject(failure(`${program} exited with ${code ?? signal}:\n${said}`));
    });
  });
}

/** Inside a commit hook these point git at the repository that is being committed to, wherever it is run. */
export function withoutGitHookVariables(env: Environment): Environment {
  const isAboutRepository = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX)$/;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isAboutRepository.test(name)));
}

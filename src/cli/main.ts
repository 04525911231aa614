import { setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { Failure, messageOf } from '../base/index.ts';
import { COMMANDS } from './commands.ts';
import { flushOutput, lostOutput, processHost } from './process-host.ts';
import { reportError, runCommandLine } from './run.ts';

// For the libraries that open their own sockets, such as Postgres's. Node's 250 ms is too short for a slow link.
const ADDRESS_TIMEOUT_MS = 2500;

async function main(words: string[]): Promise<number> {
  const originalCwd = process.cwd();
  const fail = (error: unknown) => {
    reportError(error, words, processHost(originalCwd));
    return 1;
  };
  process.on('uncaughtException', (error) => process.exit(fail(error)));
  setDefaultAutoSelectFamilyAttemptTimeout(ADDRESS_TIMEOUT_MS);
  try {
    changeDirectory(words);
  } catch (error) {
    return fail(error);
  }
  const code = await runCommandLine(words, processHost(originalCwd));
  flushOutput();
  return lostOutput.error ? fail(new Failure('Failed to write the output', messageOf(lostOutput.error))) : code;
}

/** Obeys and removes a `-chdir` that comes before the command. */
function changeDirectory(words: string[]): void {
  const at = words.findIndex((word) => !word.startsWith('-') || /^--?chdir(=|$)/.test(word));
  if (!words[at]?.startsWith('-')) return;
  const folder = words.splice(at, 1)[0]!.replace(/^[^=]*=?/, '');
  if (!folder) throw new Failure('Invalid -chdir option', 'Write the folder after an equals sign: -chdir=DIR.');
  try {
    process.chdir(folder);
  } catch (cause) {
    throw new Failure('Invalid -chdir option', `Cannot enter ${folder}: ${messageOf(cause)}`, { cause });
  }
}

export function start(): void {
  // If the work ever stalls with nothing left to wait for, Node exits by itself: that must not look like success.
  process.exitCode = 1;
  void main(process.argv.slice(2)).then((code) => process.exit(code));
}

/** Loads the commands that are run most, for the executable's start-up snapshot. */
export async function preload(): Promise<void> {
  for (const { name, load } of COMMANDS) if (name === 'plan' || name === 'apply' || name === 'validate') await load?.();
}

// Left to itself, Node on Windows finds no batch file, such as az.cmd, and looks in the working folder before the PATH.
// That folder may be a module that has just been downloaded.
import { delimiter, extname, isAbsolute, join, resolve } from 'node:path';
import { isFile } from '../files/index.ts';
import type { Environment } from './proxy.ts';

const PROGRAM_ENDINGS = ['.com', '.exe'];
const BATCH_ENDINGS = ['.bat', '.cmd'];
// No quoting keeps cmd from acting on these.
const UNQUOTABLE = /["%!\r\n]/;

export interface Launch {
  readonly file: string;
  readonly args: readonly string[];
  readonly windowsVerbatimArguments?: boolean;
}

/** Undefined if there is no such program. It throws if a batch file would not get the arguments as they are. */
export function windowsLaunch(
  program: string,
  args: readonly string[],
  { env, cwd = '.' }: { readonly env: Environment; readonly cwd?: string },
): Launch | undefined {
  const folders = (env['PATH'] ?? '').replaceAll('"', '').split(delimiter).filter(isAbsolute);
  const places = /[\\/]/.test(program) ? [resolve(cwd, program)] : folders.map((folder) => join(folder, program));
  const known = [...PROGRAM_ENDINGS, ...BATCH_ENDINGS];
  const endings = known.includes(extname(program).toLowerCase()) ? [''] : known;
  const file = places.flatMap((place) => endings.map((ending) => place + ending)).find(isFile);
  if (file === undefined) return undefined;
  if (!BATCH_ENDINGS.includes(extname(file).toLowerCase())) return { file, args };
  if ([file, ...args].some((word) => UNQUOTABLE.test(word))) {
    throw new Error(`${file} is a batch file, which cannot be given a quote, a %, a ! or a line break`);
  }
  // The program that the batch file starts takes a backslash before a quote for an escape.
  const quoted = (word: string): string => (/^[\w.:/@-]+$/.test(word) ? word : `"${word.replace(/\\+$/, '$&$&')}"`);
  return {
    file: env['COMSPEC'] || join(env['SYSTEMROOT'] ?? 'C:\\Windows', 'System32', 'cmd.exe'),
    args: ['/d', '/s', '/c', `""${file}" ${args.map(quoted).join(' ')}"`],
    windowsVerbatimArguments: true,
  };
}

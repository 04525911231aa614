// Shell completion. The shell runs loam itself, with the line so far in COMP_LINE.
import { compareText } from '../../base/index.ts';
import { COMMANDS } from '../commands.ts';
import { OUTPUT } from '../flag-groups.ts';
import type { FlagTable } from '../flags.ts';
import { lastWord, subcommandsOf } from '../help.ts';
import type { Host } from '../host.ts';
import type { NameSource } from './project-names.ts';
import { escaped, wordsOf } from './words.ts';

const GLOBAL_OPTIONS = ['-chdir=', '-help', '-version', '-install-autocomplete', '-uninstall-autocomplete'];
const ANY_ADDRESS: readonly NameSource[] = ['declared', 'stored'];

/** Where each command's arguments come from, and how many of them do. */
const ARGUMENTS = new Map<string, [sources: readonly NameSource[], count: number]>([
  ['env delete', [['workspaces'], 1]],
  ['env select', [['workspaces'], 1]],
  ['import', [['declared'], 1]],
  ['output', [['outputs'], 1]],
  ['state identities', [['stored'], Infinity]],
  ['state list', [['stored'], Infinity]],
  ['state mv', [ANY_ADDRESS, 2]],
  ['state rm', [['stored'], Infinity]],
  ['state show', [['stored'], 1]],
  ['taint', [['stored'], 1]],
  ['untaint', [['stored'], 1]],
  ['why', [ANY_ADDRESS, 1]],
  ['workspace delete', [['workspaces'], 1]],
  ['workspace select', [['workspaces'], 1]],
]);

/** `bashWord` is the end of the line that bash will replace, which starts after any `=`, `:` or open quote. */
export async function printCompletions(line: string, bashWord: string | undefined, host: Host): Promise<void> {
  const point = host.env['COMP_POINT'];
  const words = wordsOf(point ? Array.from(line).slice(0, Number(point)).join('') : line).slice(1);
  const last = words.pop() ?? { text: '', typed: '', quote: '' };
  const before = words.map(({ text }) => text);
  const matches = [...new Set(await candidates(before, last.text, host))]
    .filter((text) => text.startsWith(last.text) && !/\p{Cc}/u.test(text))
    .sort(compareText);
  // Bash inserts an answer as it is. The other shells quote it themselves.
  const asTyped = (text: string): string =>
    (bashWord ?? last.typed) + escaped(text.slice(last.text.length), last.quote);
  host.stdout(matches.map((text) => `${point ? asTyped(text) : text}\n`).join(''));
}

async function candidates(before: readonly string[], typed: string, host: Host): Promise<string[]> {
  const start = before.findIndex((word) => !word.startsWith('-'));
  const words = start < 0 ? [] : before.slice(start);
  const entry = [2, 1]
    .map((count) => COMMANDS.find(({ name }) => name === words.slice(0, count).join(' ')))
    .find(Boolean);
  if (!entry && typed.startsWith('-')) return typed.includes('=') ? [] : GLOBAL_OPTIONS;

  const folder = before.findLast((word, at) => at < start && /^--?chdir=/.test(word))?.replace(/^[^=]*=/, '') ?? '.';
  const state = words
    .map((word, at) => (/^--?state$/.test(word) ? words[at + 1] : /^--?state=(.*)/s.exec(word)?.[1]))
    .findLast(Boolean);
  const names = async (sources: readonly NameSource[]): Promise<string[]> =>
    (await import('./project-names.ts')).projectNames(sources, folder, state, host);
  const flags: FlagTable = { ...OUTPUT, ...(await entry?.load?.())?.command.flags };
  const valuesOf = async (option: string): Promise<string[]> =>
    /^=(ADDRESS|PATTERN)$/.test(flags[option.replace(/^--?|=$/g, '')]?.sample ?? '') ? names(ANY_ADDRESS) : [];
  const awaitsValue = (word = ''): boolean =>
    word.startsWith('-') && flags[word.replace(/^--?/, '')]?.isSwitch === false;

  if (awaitsValue(words.at(-1))) return valuesOf(words.at(-1)!);
  const option = /^-[\w-]+=/.exec(typed)?.[0];
  if (option) return (await valuesOf(option)).map((value) => option + value);
  if (typed.startsWith('-')) {
    return Object.entries(flags).flatMap(([name, { help, isSwitch, sample }]) =>
      help ? `-${name}${isSwitch ? sample : ''}` : [],
    );
  }
  const plain = words.filter((word, at) => !word.startsWith('-') && !awaitsValue(words[at - 1]));
  const [sources = [], count = 0] = ARGUMENTS.get(entry?.name ?? '') ?? [];
  const given = plain.length - (entry?.name.split(' ').length ?? 0);
  return given < count ? names(sources) : subcommandsOf(plain.join(' ')).map(lastWord);
}

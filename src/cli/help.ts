import { compareText } from '../base/index.ts';
import { wrapText } from '../views/index.ts';
import type { Command } from './command.ts';
import { COMMANDS, type CommandEntry } from './commands.ts';
import { OUTPUT } from './flag-groups.ts';
import type { FlagTable } from './flags.ts';

const WIDTH = 79;
const WIDEST_TERM = 26;

type Row = readonly [term: string, text: string];

export const GLOBAL_OPTIONS: readonly Row[] = [
  ['-chdir=DIR', 'Work in this folder. Goes before the command.'],
  ['-help', 'Show this page, or the page of a command.'],
  ['-install-autocomplete', 'Set up completion in bash, zsh, fish and PowerShell. -uninstall-autocomplete undoes it.'],
  ['-version', 'The same as the version command.'],
];

export function mainHelp(): string {
  const commands = subcommandsOf('');
  return [
    'Usage: loam [-chdir=DIR] COMMAND [options] [arguments]\n',
    section('Main commands', commands.filter(({ isMain }) => isMain).map(commandRow)),
    section('Other commands', sortedRows(commands.filter(({ isMain }) => !isMain).map(commandRow))),
    section('Global options', GLOBAL_OPTIONS),
  ].join('');
}

export function commandHelp(entry: CommandEntry, command: Command | undefined): string {
  return [
    `Usage: ${usageOf(entry, command)}\n\n${wrapText(command?.description ?? `${entry.synopsis}.`, WIDTH)}\n`,
    section('Subcommands', sortedRows(subcommandsOf(entry.name).map(commandRow))),
    section('Options', command ? optionRows({ ...OUTPUT, ...command.flags }) : []),
  ].join('');
}

export function usageOf({ name }: CommandEntry, command: Command | undefined): string {
  return `loam ${name} ${command ? `[options] ${command.usage ?? ''}`.trimEnd() : 'SUBCOMMAND [options] [arguments]'}`;
}

export function optionRows(flags: FlagTable): Row[] {
  return sortedRows(
    Object.entries(flags).flatMap(([name, flag]): Row[] => (flag.help ? [[`-${name}${flag.sample}`, flag.help]] : [])),
  );
}

/** The listed commands of a group, or with '' those at the top. */
export function subcommandsOf(group: string): CommandEntry[] {
  return COMMANDS.filter(({ name, isHidden }) => !isHidden && name.split(' ').slice(0, -1).join(' ') === group);
}

export function lastWord({ name }: CommandEntry): string {
  return name.slice(name.lastIndexOf(' ') + 1);
}

function commandRow(entry: CommandEntry): Row {
  return [lastWord(entry), entry.synopsis];
}

function sortedRows(rows: readonly Row[]): Row[] {
  return rows.toSorted(([a], [b]) => compareText(a.split('=')[0]!, b.split('=')[0]!));
}

function section(title: string, rows: readonly Row[]): string {
  if (rows.length === 0) return '';
  const width = Math.min(WIDEST_TERM, Math.max(...rows.map(([term]) => term.length)));
  const margin = `\n${' '.repeat(width + 4)}`;
  const lines = rows.map(([term, text]) => {
    const head = term.length > width ? `  ${term}${margin}` : `  ${term.padEnd(width)}  `;
    return head + wrapText(text, WIDTH - width - 4).replaceAll('\n', margin);
  });
  return `\n${title}:\n${lines.join('\n')}\n`;
}

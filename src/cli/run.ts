import { diagnosticOf } from '../app/errors.ts';
import { openLog } from '../app/log.ts';
import { environmentArguments, withoutForeignGuards } from '../app/standing-arguments.ts';
import { Diagnostics, Failure, LOAM_VERSION, didYouMean, plural } from '../base/index.ts';
import type { Command } from './command.ts';
import { COMMANDS, type CommandEntry } from './commands.ts';
import { OUTPUT } from './flag-groups.ts';
import { type FlagTable, type ParsedArguments, parseFlags } from './flags.ts';
import { commandHelp, lastWord, mainHelp, subcommandsOf } from './help.ts';
import type { Host } from './host.ts';
import { ignoredSettingWarnings } from './ignored-settings.ts';
import { type JsonFile, openJsonFile } from './json-file.ts';
import { sessionOf } from './open-root.ts';
import { Ui } from './ui.ts';

const HELP = /^(-h|--?help)$/;
const VERSION = /^(-v|--?version)$/;
const AUTOCOMPLETE = /^--?(un)?install-autocomplete$/;
const NO_COLOR = /^--?no-color$/;

/** Runs one command line, without `-chdir`, and gives its exit code. Never throws. */
export async function runCommandLine(words: readonly string[], host: Host): Promise<number> {
  try {
    return await dispatch(words, host);
  } catch (error) {
    reportError(error, words, host);
    return 1;
  }
}

/** For what goes wrong outside a command. */
export function reportError(error: unknown, words: readonly string[], host: Host): void {
  const color = !host.env.NO_COLOR && !words.some((word) => NO_COLOR.test(word));
  new Ui(host, new Diagnostics(), { color }).show([diagnosticOf(error, host)]);
}

async function dispatch(typed: readonly string[], host: Host): Promise<number> {
  const { COMP_LINE } = host.env;
  // Bash passes the program's name and the last word; the other shells pass nothing.
  if (COMP_LINE && (typed.length === 0 || COMP_LINE.trimStart().startsWith(`${typed[0]} `))) {
    await (await import('./completion/complete.ts')).printCompletions(COMP_LINE, typed[1], host);
    return 0;
  }
  if (typed.length === 1 && AUTOCOMPLETE.test(typed[0]!)) {
    await (await import('./completion/install.ts')).setAutocomplete(!typed[0]!.includes('uninstall'), host);
    return 0;
  }
  const start = typed.findIndex((word) => !word.startsWith('-'));
  const leading = start < 0 ? typed : typed.slice(0, start);
  const words = typed.slice(leading.length);
  if (leading.some((word) => VERSION.test(word))) {
    return dispatch(['version', ...leading.filter((word) => !VERSION.test(word))], host);
  }
  const wantsHelp = typed.some((word) => HELP.test(word));
  if (words.length === 0) {
    if (wantsHelp) host.stdout(mainHelp());
    else host.stderr(mainHelp());
    return wantsHelp ? 0 : 1;
  }
  if (words[0] === 'help') return dispatch([...words.slice(1), '-help'], host);
  const misplaced = leading.find((word) => !HELP.test(word) && !NO_COLOR.test(word));
  if (misplaced) {
    throw new Failure('Invalid flags before the subcommand', `Move ${misplaced.split('=')[0]} after "${words[0]}".`);
  }

  const { entry, rest } = findCommand(words);
  const command = (await entry.load?.())?.command;
  if (wantsHelp) host.stdout(commandHelp(entry, command));
  else if (!command) host.stderr(commandHelp(entry, command));
  else {
    const standing = environmentArguments(entry.name, host.env);
    const all = [...withoutForeignGuards(standing, command.flags), ...leading, ...rest];
    const run = (within: Host): Promise<number> => invoke(entry, command, all, within);
    const isTraced = host.env.OTEL_TRACES_EXPORTER === 'otlp' && host.env.OTEL_SDK_DISABLED !== 'true';
    return isTraced ? (await import('./tracing.ts')).traced(entry.name, host, run) : run(host);
  }
  return wantsHelp ? 0 : 1;
}

function findCommand(words: readonly string[]): { entry: CommandEntry; rest: readonly string[] } {
  const lookUp = (prefix: string, word: string | undefined) =>
    COMMANDS.find(
      (entry) =>
        entry.name === prefix + lastWord(entry) && [lastWord(entry), ...(entry.aliases ?? [])].includes(word ?? ''),
    );
  const top = lookUp('', words[0]);
  if (!top) throw unknownCommand('', words[0]!);
  const sub = lookUp(`${top.name} `, words[1]);
  if (sub) return { entry: sub, rest: words.slice(2) };
  if (!top.load && words[1] && !words[1].startsWith('-')) throw unknownCommand(top.name, words[1]);
  return { entry: top, rest: words.slice(1) };
}

function unknownCommand(group: string, word: string): Failure {
  const program = `loam ${group}`.trim();
  const suggestion = didYouMean(word, subcommandsOf(group).map(lastWord));
  return new Failure(
    'Unknown command',
    `${program} has no command named "${word}".${suggestion} Run "${program} -help" to list them.`,
  );
}

async function invoke(entry: CommandEntry, command: Command, words: readonly string[], host: Host): Promise<number> {
  // Wrappers append -no-color after the arguments too.
  const plain = words.filter((word) => !NO_COLOR.test(word));
  const parsed = parseFlags({ ...OUTPUT, ...command.flags }, plain);
  checkArgumentCount(entry, command, parsed.args);
  const flags: Readonly<Record<string, unknown>> = parsed.flags;
  for (const warning of ignoredSettingWarnings(host.env)) host.stderr(`${warning}\n`);
  const sink = new Diagnostics();
  const file = jsonFileOf(parsed, host);
  const ui = new Ui(host, sink, {
    jsonInto: file && { file, isStream: command.jsonStream === true || !('json' in command.flags) },
    hasOwnStream: command.jsonStream === true,
    color: plain.length === words.length && !flags['no-color'] && !host.env.NO_COLOR,
    jsonStream: command.jsonStream === true && flags.json === true,
    printsData: command.printsData === true || flags.json === true || flags.raw === true,
    input: command.alwaysAsks || (flags.input !== false && !/^(0|f|false)$/i.test(host.env.TF_INPUT ?? '')),
    compactWarnings: flags['compact-warnings'] === true,
    consolidateWarnings: flags['consolidate-warnings'] === true,
    consolidateErrors: flags['consolidate-errors'] === true,
    concise: flags.concise === true || flags.summary === true,
    summary: flags.summary === true,
    showSensitive: flags['show-sensitive'] === true,
    verbose: flags.verbose === true,
  });
  let exitCode = 1;
  try {
    const about = { version: LOAM_VERSION, platform: host.platform, options: parsed.given.map(({ name }) => name) };
    openLog({ env: host.env, session: sessionOf(host, ui) }, 'CORE', 'loam')?.('info', `Running ${entry.name}`, about);
    const code = await command.run({ ...parsed, host, ui, sink });
    exitCode = sink.hasErrors && !command.hasOwnExitCodes ? 1 : (code ?? 0);
  } catch (error) {
    sink.add(diagnosticOf(error, host));
  } finally {
    ui.close();
  }
  const lost = file?.close();
  if (lost) throw lost;
  return exitCode;
}

function jsonFileOf({ flags, given, args }: ParsedArguments<FlagTable>, host: Host): JsonFile | undefined {
  const name = given.findLast((flag) => flag.name === 'json-into')?.value;
  if (name === undefined) return undefined;
  if (flags.json) throw new Failure('Conflicting output options', 'Choose either -json or -json-into.');
  const others = given.filter((flag) => flag.name !== 'json-into').map(({ value }) => value);
  return openJsonFile(host.cwd, name, [...args, ...others]);
}

function checkArgumentCount({ name }: CommandEntry, command: Command, args: readonly string[]): void {
  const { minArgs = 0, maxArgs = minArgs } = command;
  const usage = `\n\n  Usage: loam ${name} [options] ${command.usage ?? ''}`.trimEnd();
  if (args.length < minArgs) {
    throw new Failure('Required argument missing', `This command needs ${plural(minArgs, 'argument')}.${usage}`);
  }
  if (args.length > maxArgs) {
    const limit = maxArgs === 0 ? 'no arguments' : `at most ${plural(maxArgs, 'argument')}`;
    const hint = args.some((word) => word.startsWith('-'))
      ? 'Options go before the arguments.'
      : 'To work in another folder, put -chdir=DIR before the command.';
    throw new Failure('Too many command line arguments', `This command takes ${limit}. ${hint}${usage}`);
  }
}

import { Failure, didYouMean, parseDuration } from '../base/index.ts';

export interface Flag<T> {
  /** One line for `-help`; undefined hides the flag. */
  readonly help: string | undefined;
  /** What follows the name in help, like `=PATH`. */
  readonly sample: string;
  readonly isSwitch: boolean;
  readonly initial: T;
  /** The value after one more use, or what was expected instead of `text`. */
  read(text: string, previous: T): { value: T } | { expected: string };
}

export type FlagTable = Readonly<Record<string, Flag<unknown>>>;
export type FlagValues<Table extends FlagTable> = { readonly [Name in keyof Table]: Table[Name]['initial'] };

export interface GivenFlag {
  readonly name: string;
  readonly value: string;
}

export interface ParsedArguments<Table extends FlagTable> {
  readonly flags: FlagValues<Table>;
  /** Every flag in the order typed, for those whose joint order matters, like `-var` and `-var-file`. */
  readonly given: readonly GivenFlag[];
  readonly args: readonly string[];
}

const TRUE_WORDS = ['1', 't', 'T', 'true', 'TRUE', 'True'];
const FALSE_WORDS = ['0', 'f', 'F', 'false', 'FALSE', 'False'];

export function switchFlag(help: string | undefined, initial = false): Flag<boolean> {
  const read = (text: string) =>
    TRUE_WORDS.includes(text) || FALSE_WORDS.includes(text)
      ? { value: TRUE_WORDS.includes(text) }
      : { expected: 'true or false' };
  return { help, sample: initial ? '=false' : '', isSwitch: true, initial, read };
}

export function textFlag(sample: string, help: string | undefined): Flag<string | undefined>;
export function textFlag(sample: string, help: string | undefined, initial: string): Flag<string>;
export function textFlag(sample: string, help: string | undefined, initial?: string): Flag<string | undefined> {
  return { help, sample: `=${sample}`, isSwitch: false, initial, read: (value) => ({ value }) };
}

/** May be repeated. */
export function listFlag(sample: string, help: string | undefined): Flag<readonly string[]> {
  const read = (text: string, previous: readonly string[]) => ({ value: [...previous, text] });
  return { help, sample: `=${sample}`, isSwitch: false, initial: [], read };
}

export function integerFlag(help: string | undefined, initial: number): Flag<number> {
  const read = (text: string) =>
    /^[-+]?\d{1,15}$/.test(text) ? { value: Number(text) } : { expected: 'a whole number' };
  return { help, sample: '=N', isSwitch: false, initial, read };
}

/** In milliseconds. */
export function durationFlag(help: string | undefined): Flag<number> {
  const read = (text: string) => {
    const value = parseDuration(text);
    return value === undefined ? { expected: 'a duration with its unit, like 30s or 1h15m' } : { value };
  };
  return { help, sample: '=DURATION', isSwitch: false, initial: 0, read };
}

export function choiceFlag<const Choice extends string>(
  choices: readonly Choice[],
  help: string | undefined,
): Flag<Choice | undefined> {
  const read = (text: string) => {
    const value = choices.find((choice) => choice === text);
    return value === undefined ? { expected: choices.join(' or ') } : { value };
  };
  return { help, sample: `=${choices.join('|')}`, isSwitch: false, initial: undefined, read };
}

/** Takes `-x=v`, `-x v` and `--x`. Flags end at `--` or at the first other word. */
export function parseFlags<Table extends FlagTable>(table: Table, words: readonly string[]): ParsedArguments<Table> {
  const values = new Map(Object.entries(table).map(([name, flag]) => [name, flag.initial]));
  const given: GivenFlag[] = [];
  let at = 0;
  while (at < words.length && /^-./s.test(words[at]!)) {
    const word = words[at++]!;
    if (word === '--') break;
    const [, name = '', attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const flag = values.has(name) ? table[name] : undefined;
    if (!flag) {
      const known = [...values.keys()].map((each) => `-${each}`);
      throw badFlags(`This command has no option -${name}.${didYouMean(`-${name}`, known)}`);
    }
    const text = attached ?? (flag.isSwitch ? 'true' : words[at++]);
    if (text === undefined) throw badFlags(`The option -${name} needs a value, as in -${name}${flag.sample}.`);
    const result = flag.read(text, values.get(name));
    if ('expected' in result) throw badFlags(`The option -${name} takes ${result.expected}, not "${text}".`);
    values.set(name, result.value);
    given.push({ name, value: text });
  }
  return { flags: Object.fromEntries(values) as FlagValues<Table>, given, args: words.slice(at) };
}

function badFlags(detail: string): Failure {
  return new Failure('Failed to parse command-line flags', `${detail} Add -help to list the options.`);
}

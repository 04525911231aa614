// Callers may be plain JavaScript, and an option that is dropped in silence can widen what a call does.
import { Failure, didYouMean } from '../base/index.ts';

interface Kind {
  readonly expected: string;
  readonly accepts: (value: unknown) => boolean;
}

const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Map);
const oneOf = (...choices: string[]): Kind => ({
  expected: choices.map((choice) => `"${choice}"`).join(' or '),
  accepts: (value) => choices.includes(value as string),
});

const BOOLEAN: Kind = { expected: 'true or false', accepts: (value) => typeof value === 'boolean' };
const TEXT: Kind = {
  expected: 'a string that is not empty',
  accepts: (value) => typeof value === 'string' && value !== '',
};
const TEXTS: Kind = {
  expected: 'an array of strings',
  accepts: (value) => Array.isArray(value) && value.every(TEXT.accepts),
};
const AMOUNT: Kind = {
  expected: 'a number that is not negative',
  accepts: (value) => Number.isFinite(value) && (value as number) >= 0,
};
const RECORD: Kind = { expected: 'a plain object', accepts: isRecord };

const KINDS = {
  env: RECORD,
  workspace: TEXT,
  signal: { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
  onEvent: { expected: 'a function', accepts: (value) => typeof value === 'function' },
  variables: RECORD,
  varFiles: TEXTS,
  lockTimeoutMs: AMOUNT,
  parallelism: { expected: `a number, or 'auto'`, accepts: (value) => value === 'auto' || AMOUNT.accepts(value) },
  upgrade: BOOLEAN,
  backend: BOOLEAN,
  backendConfig: RECORD,
  lockfile: oneOf('readonly'),
  mode: TEXT,
  refresh: BOOLEAN,
  targets: TEXTS,
  exclude: TEXTS,
  replace: TEXTS,
  protect: TEXTS,
  allowDestroy: TEXTS,
  policies: TEXTS,
  overridePolicies: TEXTS,
  converge: BOOLEAN,
  format: oneOf('text', 'summary', 'markdown', 'html'),
  maxBytes: AMOUNT,
  filter: TEXTS,
  testDirectory: TEXT,
  force: BOOLEAN,
} satisfies Record<string, Kind>;

export type OptionName = keyof typeof KINDS;

export function checkOptions(options: unknown, known: readonly OptionName[]): void {
  if (!isRecord(options)) throw new Failure('Invalid option', 'Options go in one plain object.');
  for (const [name, value] of Object.entries(options)) {
    const kind = known.find((one) => one === name);
    if (!kind) throw new Failure('Unknown option', `This call has no option "${name}".${didYouMean(name, known)}`);
    if (value !== undefined && !KINDS[kind].accepts(value))
      throw new Failure('Invalid option', `"${name}" must be ${KINDS[kind].expected}.`);
  }
}

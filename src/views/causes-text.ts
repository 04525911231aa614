import { printable } from '../base/index.ts';
import { SecretSearch, type Cause } from '../core/engine/index.ts';
import { containsSecret, formatNumber, quoteText, type Value } from '../language/values/index.ts';
import type { Plan } from '../model/plan/index.ts';
import { fate, reasonNote } from './change-header.ts';
import { DEFERRAL_WORDS } from './deferral-words.ts';
import { secretKeysOf, type TextOptions } from './object-text.ts';
import { withoutSecretKeys } from '../model/addrs/index.ts';

const MOST_BRANCHES = 8;
const DEEPEST = 60;
const LONGEST_VALUE = 70;
const HIDDEN = '(sensitive value)';

/** A tree for each answer, in which every line is a cause of the one that it hangs from. */
export function causesText(
  answers: readonly Cause[],
  plan: Plan,
  options: TextOptions,
  secrets: SecretSearch = new SecretSearch(plan.priorState, undefined, plan.changes),
): string {
  const { gray } = options.colors;
  const told = new Set<Cause>();

  function lines(cause: Cause, lead: string, margin: string, depth: number, belowSecret: boolean): string[] {
    const { range, because = [] } = cause;
    const isSecret = belowSecret || cause.isSecret === true;
    const place = range ? `  ${gray(printable(`${range.file.name}:${range.file.lineAt(range.start)}`))}` : '';
    const line = gray(lead) + statement(cause, plan, options) + valuesText(cause, isSecret, secrets) + place;
    if (because.length > 0 && told.has(cause)) return [`${line}  ${gray('(see above)')}`];
    if (because.length > 0 && depth >= DEEPEST) return [`${line}  ${gray('(to go further, ask about this one)')}`];
    told.add(cause);
    const branches = capped(because, MOST_BRANCHES);
    const below = branches.flatMap((branch, index) => {
      const isLast = index === branches.length - 1;
      return lines(branch, margin + (isLast ? '└─ ' : '├─ '), margin + (isLast ? '   ' : '│  '), depth + 1, isSecret);
    });
    return [line, ...below];
  }
  const text = answers.map((answer) => `${lines(answer, '', '', 0, false).join('\n')}\n`).join('\n');
  return withoutSecretKeys(text, secretKeysOf(plan, options));
}

function capped(causes: readonly Cause[], most: number): readonly Cause[] {
  return causes.length <= most + 1
    ? causes
    : [...causes.slice(0, most), { subject: `and ${causes.length - most} more` }];
}

function statement({ subject }: Cause, { secretKeys }: Plan, { colors }: TextOptions): string {
  if (typeof subject === 'string') return printable(subject);
  if (!('addr' in subject)) return `${colors.bold(subject.address)} is deferred: ${DEFERRAL_WORDS[subject.reason]}`;
  const { addr, deposed, previousAddr } = subject;
  const notes = [
    deposed && `deposed object ${deposed}`,
    reasonNote(subject, secretKeys),
    previousAddr && `moved from ${previousAddr.id}`,
  ];
  return `${colors.bold(addr.id)} ${fate(subject, colors)}${notes.map((note) => (note ? ` (${note})` : '')).join('')}`;
}

function valuesText(cause: Cause, isSecret: boolean, secrets: SecretSearch): string {
  const sides = 'before' in cause ? [cause.before, cause.after] : cause.after ? [cause.after] : [];
  if (sides.length === 0) return '';
  if (isSecret || sides.some((side) => side && containsSecret(side))) return `: ${HIDDEN}`;
  const texts = sides.map((side) => Array.from(oneLine(side, secrets)));
  // Of long values, show where they begin to differ.
  const [first = [], second] = texts;
  const common = second ? first.findIndex((character, index) => character !== second[index]) : 0;
  const start = texts.some(({ length }) => length > LONGEST_VALUE) ? Math.max(0, common - LONGEST_VALUE / 2) : 0;
  const excerpt = (text: string[]): string =>
    (start > 0 ? '…' : '') +
    text.slice(start, start + LONGEST_VALUE).join('') +
    (text.length > start + LONGEST_VALUE ? '…' : '');
  return `: ${texts.map((text) => printable(excerpt(text))).join(' -> ')}`;
}

function oneLine(value: Value | undefined, secrets: SecretSearch): string {
  if (!value || value.isNull) return 'null';
  if (!value.isKnown) return '(known after apply)';
  if (value.kind === 'string') return secrets.occursIn(value.asString()) ? HIDDEN : quoteText(value.asString());
  if (value.kind === 'number') return formatNumber(value.asNumber());
  if (value.kind === 'bool') return String(value.asBool());
  if (value.isSequence)
    return `[${value
      .items()
      .map((item) => oneLine(item, secrets))
      .join(', ')}]`;
  return `{${Array.from(value.entries(), ([key, member]) => `${quoteText(key)} = ${oneLine(member, secrets)}`).join(', ')}}`;
}

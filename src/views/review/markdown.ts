// A plan as a pull-request comment. The user's text stands only in fenced code or escaped HTML, where it stays text.
import { Failure, groupBy, plural } from '../../base/index.ts';
import { escapeHtml } from '../escape-html.ts';
import { RENAME_ADVICE } from '../rename-text.ts';
import { wrapText } from '../wrap.ts';
import { isDestructive } from './entries.ts';
import { KIND_TITLES, type Entry, type Review } from './entry.ts';
import { isProblem } from './problems.ts';

/** Sites do not wrap a block of code. */
const PROSE_COLUMNS = 100;

/** How much of an entry is shown. One that is in neither is only counted. */
interface Choice {
  readonly listed: Set<Entry>;
  readonly folds: Map<Entry, string>;
  advice: string;
}

/**
 * Never over `maxBytes`, and never without the name of anything that is destroyed: it fails instead.
 * The review needs its colours, which tell a diff's own symbols from a value's lines that merely start with a dash.
 */
export function planMarkdown(review: Review, maxBytes: number): string {
  const { entries, moved: blocks } = review;
  const advice = blocks && `${RENAME_ADVICE}\n\n${fenced('hcl', blocks)}\n`;
  const write = (choice: Choice): string => comment(review, choice);
  const folds = new Map<Entry, string>();
  const foldOf = (entry: Entry): string => folds.get(entry) ?? folds.set(entry, fold(entry)).get(entry)!;

  const withDiff = entries.filter(({ diff }) => diff);
  let bytes = 0;
  if (withDiff.every((entry) => (bytes += size(foldOf(entry))) <= maxBytes)) {
    const whole = write({ listed: new Set(entries), folds, advice });
    if (size(whole) <= maxBytes) return whole;
  }

  const destructive = entries.filter(isDestructive);
  const choice: Choice = { listed: new Set(destructive), folds: new Map(), advice: '' };
  const least = size(write(choice));
  if (least > maxBytes) {
    const detail = `The totals and the names of the ${plural(destructive.length, 'object')} to destroy or replace take ${least} bytes, and a comment never leaves one out. Raise -max-bytes to that, or attach the page from -format=html.`;
    throw new Failure({ code: 'plan-does-not-fit', summary: `The plan does not fit in ${maxBytes} bytes` }, detail);
  }
  // Each list that is begun needs a fence.
  const fence = size(fenced('diff', '')) + 2 * longestTicks(entries.map(listLine).join('')) + 1;
  let room = maxBytes - least - new Set(entries.map(({ kind }) => kind)).size * fence;
  const take = (cost: number, reserved = 0): boolean => cost <= room - reserved && (room -= cost) >= 0;
  const unfold = (some: readonly Entry[], reserved: number): void => {
    for (const entry of some) {
      if (room <= reserved) return;
      if (!entry.diff || !choice.listed.has(entry) || choice.folds.has(entry)) continue;
      if (take(size(foldOf(entry)) - size(listLine(entry)), reserved)) choice.folds.set(entry, foldOf(entry));
    }
  };
  const list = (some: readonly Entry[], reserved: number): void => {
    for (const entry of some)
      if (!choice.listed.has(entry) && take(size(listLine(entry)), reserved)) choice.listed.add(entry);
  };
  // What went wrong has the first claim, but thousands of warnings must not crowd out the changes.
  const [problems, half] = [entries.filter(isProblem), room / 2];
  list(problems, half);
  unfold(problems, half);
  if (take(size(advice), room / 2)) choice.advice = advice;
  unfold(destructive, room / 2);
  list(entries, 0);
  unfold(entries, 0);
  return write(choice);
}

function comment({ headline, caveats, entries }: Review, { listed, folds, advice }: Choice): string {
  const destroyed = entries.filter(isDestructive).length;
  const warnings = [
    ...(destroyed > 0 ? [`**${plural(destroyed, 'object')} will be destroyed or replaced.**`] : []),
    ...caveats,
  ];
  const parts = [`### ${headline}\n\n`, ...warnings.map((text) => `> ${text}\n\n`)];
  for (const [kind, ofKind] of groupBy(entries, (entry) => entry.kind)) {
    const lines = ofKind.filter((entry) => listed.has(entry) && !folds.has(entry));
    const unlisted = ofKind.filter((entry) => !listed.has(entry)).length;
    parts.push(
      `#### ${KIND_TITLES[kind]} (${ofKind.length})\n\n`,
      ofKind.map((entry) => folds.get(entry) ?? '').join(''),
    );
    if (lines.length > 0) parts.push(`${fenced('diff', lines.map(listLine).join(''))}\n`);
    if (unlisted > 0) parts.push(`${unlisted} not listed.\n\n`);
  }
  const isCut = entries.some((entry) => (entry.diff ? !folds.has(entry) : !listed.has(entry)));
  const notice = isCut
    ? '_Cut to fit, but every deletion and replacement is named. For the whole plan, run `loam show`._\n'
    : '';
  return parts.join('') + advice + notice;
}

/** As short as can be, so that the most names fit. */
function listLine(entry: Entry): string {
  const { symbol, address, note, diff } = entry;
  const marker = symbol.includes('-') ? '-' : symbol === '+' ? '+' : symbol === '~' ? '!' : ' ';
  return `${marker} ${address}${(diff && !isProblem(entry)) || !note ? '' : `  (${note})`}\n`;
}

function fold(entry: Entry): string {
  const { kind, address, note, diff } = entry;
  // Sites colour a line by its first character, and know "!" but not "~".
  const lines = diff!()
    .replace(
      /^( *)\x1b\[3\dm([-+~])\x1b\[0m(?= )/gm,
      (_, indent: string, symbol: string) => `${symbol.replace('~', '!')}${indent}`,
    )
    .replace(/\x1b\[\d+m/g, '');
  const title = `<code>${escapeHtml(address)}</code>${note && ` &middot; <code>${escapeHtml(note)}</code>`}`;
  const body = isProblem(entry) ? fenced('text', wrapText(lines, PROSE_COLUMNS)) : fenced('diff', lines);
  return `<details${kind === 'error' || kind === 'check' ? ' open' : ''}><summary>${title}</summary>\n\n${body}\n</details>\n\n`;
}

function fenced(language: string, text: string): string {
  const fence = '`'.repeat(Math.max(3, longestTicks(text) + 1));
  return `${fence}${language}\n${text}${fence}\n`;
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 0);
}

function size(text: string): number {
  return Buffer.byteLength(text);
}

// Strings that are long, or of several lines.
import { plural, printable } from '../../base/index.ts';
import { quoteText } from '../../language/values/index.ts';
import { align } from './align.ts';
import type { Diff, Edit } from './model.ts';
import { deeper, hiddenLine, margin, nullSuffix, replacementNote, type Pen } from './pen.ts';

const CONTEXT_LINES = 3;
const CONTEXT_CHARACTERS = 40;
const FIRST_LINES = 40;
const FIRST_CHARACTERS = 200;
const SPELLINGS: Readonly<Record<string, string>> = { ' ': '·', '\t': '→' };

interface Line {
  readonly edit: Edit;
  readonly text: string;
}

/** One string, or an old and a new one, each in quotes. The note says what was left out. */
export function foldedQuotes(texts: readonly string[], { folding, colors }: Pen): { sides: string[]; note: string } {
  const [a = '', b] = texts;
  const whole = { sides: texts.map(quoteText), note: '' };
  const noteOf = (count: number, noun: string): string => ` ${colors.gray(`# (${plural(count, noun)} hidden)`)}`;
  if (!folding) return whole;
  if (b === undefined) {
    if (a.length <= folding.characters) return whole;
    const shown = a.slice(0, cutAt(a, FIRST_CHARACTERS));
    return {
      sides: [`${quoteText(shown)}…`],
      note: noteOf(characterCount(a.slice(shown.length)), 'more character'),
    };
  }
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [before = 0, after = 0] = [head, tail].map((same) =>
    same > folding.sameCharacters ? same - CONTEXT_CHARACTERS : 0,
  );
  if (before + after === 0) return whole;
  const [start, end] = [cutAt(a, before), a.length - cutAt(a, a.length - after)];
  const hidden = characterCount(a.slice(0, start) + a.slice(a.length - end));
  const excerpt = (text: string): string =>
    `${start ? '…' : ''}${quoteText(text.slice(start, text.length - end))}${end ? '…' : ''}`;
  return { sides: texts.map(excerpt), note: noteOf(hidden, 'unchanged character') };
}

/** Not between the two halves of an emoji. */
function cutAt(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;
}

function characterCount(text: string): number {
  return text.replace(/[\ud800-\udbff]/g, '').length;
}

/** One string, or an old and a new one, as a heredoc. A side that is null is undefined. */
export function drawLines(diff: Diff, texts: readonly (string | undefined)[], pen: Pen): string {
  const inner = deeper(pen, false);
  const [before = [], after] = texts.map(linesOf);
  const [was, is] = texts;
  const isRespaced = was !== undefined && is !== undefined && was !== is && squeezed(was) === squeezed(is);
  const lines: Line[] = after
    ? align(before, after).map(([x, y]) =>
        x === undefined
          ? { edit: 'create', text: after[y!]! }
          : { edit: y === undefined ? 'delete' : 'same', text: before[x]! },
      )
    : before.map((text) => ({ edit: 'same', text }));
  // A carriage return at the end of a line is spelt out only where it may be all that changes.
  const spellsReturns = after !== undefined && (isRespaced || hasReturns(before) !== hasReturns(after));
  const spelt = spaceSpeller(lines);
  const draw = (line: Line): string =>
    margin(inner, line.edit) +
    (spellsReturns && line.edit !== 'same' ? `${printable(spelt(line))}\n` : printable(`${spelt(line)}\n`));
  const body = after
    ? foldedRuns(lines, draw, inner)
    : foldedEnd(lines, draw, inner, diff.edit === 'create' ? 'newLines' : 'oldLines');
  const ends = isRespaced ? endNotes(was, is, inner) : '';
  const note = replacementNote(diff, pen) + (isRespaced ? ' # whitespace changes' : '');
  return `<<-EOT${note}\n${body}${ends}${margin(pen)}EOT${nullSuffix(diff, pen)}`;
}

function trimmed(text: string): string {
  return text.includes('\n') ? text.trim() : text;
}

function linesOf(text: string | undefined): string[] {
  return text === undefined ? [] : trimmed(text).split('\n');
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, '');
}

function hasReturns(lines: readonly string[]): boolean {
  return lines.some((line) => line.endsWith('\r'));
}

/** Draws the white space of a line that comes back with only that changed. */
function spaceSpeller(lines: readonly Line[]): (line: Line) => string {
  const keyOf = (text: string): string => text.replace(/\r$/, '');
  const sideOf = (edit: Edit): string[] => lines.flatMap((line) => (line.edit === edit ? keyOf(line.text) : []));
  const others = (texts: readonly string[]) => ({ exact: new Set(texts), loose: new Set(texts.map(squeezed)) });
  const [gone, come] = [others(sideOf('delete')), others(sideOf('create'))];
  return ({ edit, text }) => {
    const { exact, loose } = edit === 'create' ? gone : come;
    if (edit === 'same' || exact.has(keyOf(text)) || !loose.has(squeezed(text))) return text;
    return text.replace(/[^\S\r]/g, (space) => SPELLINGS[space] ?? quoteText(space).slice(1, -1));
  };
}

/** A heredoc is drawn without the white space around it. */
function endNotes(was: string, is: string, pen: Pen): string {
  const [old, now] = [was, is].map((text) => {
    const start = text.indexOf(trimmed(text));
    return { start: text.slice(0, start), end: text.slice(start + trimmed(text).length) };
  });
  return (['start', 'end'] as const)
    .filter((side) => old![side] !== now![side])
    .map(
      (side) =>
        `${margin(pen, 'update')}# (white space at the ${side}: ${quoteText(old![side])} -> ${quoteText(now![side])})\n`,
    )
    .join('');
}

function foldedRuns(lines: readonly Line[], draw: (line: Line) => string, pen: Pen): string {
  let text = '';
  for (let start = 0, end = 0; start < lines.length; start = end) {
    const isSame = lines[start]!.edit === 'same';
    while (end < lines.length && (lines[end]!.edit === 'same') === isSame) end++;
    const part = (from: number, to: number): string => lines.slice(from, to).map(draw).join('');
    const [from, to] = [start > 0 ? start + CONTEXT_LINES : 0, end < lines.length ? end - CONTEXT_LINES : end];
    const isFolded = isSame && end - start > (pen.folding?.sameLines ?? Infinity);
    text += isFolded ? part(start, from) + hiddenLine(to - from, 'line', pen) + part(to, end) : part(start, end);
  }
  return text;
}

function foldedEnd(
  lines: readonly Line[],
  draw: (line: Line) => string,
  pen: Pen,
  limit: 'newLines' | 'oldLines',
): string {
  if (lines.length <= (pen.folding?.[limit] ?? Infinity)) return lines.map(draw).join('');
  const note = pen.colors.gray(`# (${plural(lines.length - FIRST_LINES, 'more line')} hidden)`);
  return `${lines.slice(0, FIRST_LINES).map(draw).join('')}${margin(pen)}${note}\n`;
}

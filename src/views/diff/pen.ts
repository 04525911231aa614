import type { Colors } from '../colors.ts';
import type { SecretSearch } from '../../core/engine/index.ts';
import type { Diff, Edit } from './model.ts';

/** How a diff is being drawn at one place in it. */
export interface Pen {
  readonly colors: Colors;
  readonly secrets: SecretSearch | undefined;
  /** Whether a common word in a new value without a mark is known to be no secret. */
  readonly trustsNewValues?: boolean | undefined;
  readonly secretKeys?: readonly string[] | undefined;
  /** False for a state, where nothing changes. */
  readonly hasSymbols: boolean;
  readonly depth: number;
  readonly showsUnchanged: boolean;
  /** Whether a deleted value ends in `-> null`. */
  readonly showsNull: boolean;
  /** Absent where every string is shown whole. */
  readonly folding?: Folding | undefined;
}

/** How long a string may be before a part of it is left out. What differs between an old and a new one never is. */
export interface Folding {
  /** Of what the two have in common, in one piece. */
  readonly sameLines: number;
  readonly sameCharacters: number;
  /** Of a string that is wholly new, gone or unchanged. */
  readonly newLines: number;
  readonly oldLines: number;
  readonly characters: number;
}

export function deeper(pen: Pen, showsNull: boolean, showsUnchanged: boolean = pen.showsUnchanged): Pen {
  const { colors, secrets, trustsNewValues, hasSymbols, depth, folding } = pen;
  return { colors, secrets, trustsNewValues, hasSymbols, depth: depth + 1, showsUnchanged, showsNull, folding };
}

/** The start of a line: its indentation and its symbol. */
export function margin({ colors, depth, hasSymbols }: Pen, edit: Edit = 'same'): string {
  const indent = '    '.repeat(depth);
  if (!hasSymbols) return indent;
  if (edit === 'same') return `${indent}    `;
  return `${indent}  ${edit === 'create' ? colors.green('+') : edit === 'delete' ? colors.red('-') : colors.yellow('~')} `;
}

export function nullSuffix({ edit }: Diff, { colors, showsNull }: Pen): string {
  return edit === 'delete' && showsNull ? ` ${colors.gray('-> null')}` : '';
}

export function replacementNote({ forcesReplacement }: Diff, { colors }: Pen): string {
  return forcesReplacement ? ` ${colors.red('# forces replacement')}` : '';
}

export function hiddenLine(count: number, noun: string, pen: Pen): string {
  if (count === 0) return '';
  return `${margin(pen)}${pen.colors.gray(`# (${count} unchanged ${noun}${count === 1 ? '' : 's'} hidden)`)}\n`;
}

import type { PageEntry } from '../review/page-data.ts';
import { withoutColors } from './diff.ts';

/** People type a value as it is, or as JSON has it, and a diff shows it escaped and lined up. */
const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/^"\s*:\s*$/, '\\\\?"?\\s*[:=]\\s*'],
  [/^\s+$/, '\\s+'],
  [/^"$/, '\\\\?"'],
];

const texts = new Map<PageEntry, string>();

/** What an entry must hold: the whole query, or if no entry has that, each of its words and quoted phrases. */
export function searchTerms(query: string, entries: readonly PageEntry[]): RegExp[] {
  const phrase = query.trim();
  if (!phrase) return [];
  const whole = [termFor(phrase)];
  if (entries.some((entry) => matches(entry, whole))) return whole;
  return Array.from(phrase.matchAll(/"([^"]+)"(?!\S)|\S+/g), ([word, quoted]) => termFor(quoted ?? word));
}

export function matches(entry: PageEntry, terms: readonly RegExp[]): boolean {
  if (terms.length === 0) return true;
  const { address, note, diff, wholeDiff = '' } = entry;
  if (!texts.has(entry)) texts.set(entry, withoutColors([address, note, diff, wholeDiff].join('\n')));
  return terms.every((term) => texts.get(entry)!.search(term) >= 0);
}

/** Whether something is found only among the values that the usual diff leaves out. */
export function isFoundInWhole({ address, note, diff, wholeDiff }: PageEntry, terms: readonly RegExp[]): boolean {
  const usual = withoutColors([address, note, diff].join('\n'));
  return wholeDiff !== undefined && terms.some((term) => usual.search(term) < 0);
}

function termFor(text: string): RegExp {
  const pattern = text.replace(/"\s*:\s*|\s+|\\+|[^\w]/gu, (piece, at: number) => {
    // The key of a JSON document is shown without its quotes.
    if (piece === '"' && /^"\w+"\s*:/.test(text.slice(at))) return '(?:\\\\?")?';
    if (piece.startsWith('\\')) return `\\\\{${piece.length},${2 * piece.length}}`;
    return SPELLINGS.find(([kind]) => kind.test(piece))?.[1] ?? piece.replace(/[$^.*+?()[\]{}|]/, '\\$&');
  });
  return new RegExp(pattern, 'gi');
}

import { splitGraphemes } from 'unicode-segmenter/grapheme';

const PLAIN_ASCII = /^[\t\n -~]*$/;
/** The peers follow Unicode 15, where the consonants of an Indic conjunct are still separate characters. */
const CONJUNCT_JOINT = /(?<=\p{M}|\u200d)(?![\u0e33\u0eb3])(?=\p{Lo})/u;

export function graphemes(text: string): string[] {
  return PLAIN_ASCII.test(text)
    ? text.split('')
    : [...splitGraphemes(text)].flatMap((cluster) => cluster.split(CONJUNCT_JOINT));
}

export function countGraphemes(text: string): number {
  return PLAIN_ASCII.test(text) ? text.length : graphemes(text).length;
}

/** Orders by code point, which is UTF-8 byte order. JavaScript's `<` puts astral characters too early. */
export function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let at = 0; at < shared; at++) {
    const x = a.charCodeAt(at);
    const y = b.charCodeAt(at);
    if (x !== y) return x >= 0xd800 && y >= 0xd800 ? surrogatesLast(x) - surrogatesLast(y) : x - y;
  }
  return a.length - b.length;
}

function surrogatesLast(unit: number): number {
  return unit < 0xe000 ? unit + 0x2000 : unit - 0x800;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** One word for a POSIX shell. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

// A command line as a shell reads it, and text that a shell reads back unchanged.

type Quote = '' | "'" | '"';

export interface Word {
  /** Without its quotes and backslashes. */
  readonly text: string;
  readonly typed: string;
  /** The quote that is still open at its end. */
  readonly quote: Quote;
}

/** The last word is the one being typed, which is empty after a space. */
export function wordsOf(line: string): Word[] {
  const words: Word[] = [];
  let [text, typed, quote]: [string, string, Quote] = ['', '', ''];
  for (let at = 0; at < line.length; at++) {
    const [character, next = ''] = [line[at]!, line[at + 1]];
    if (!quote && /\s/.test(character)) {
      if (typed) words.push({ text, typed, quote });
      text = typed = '';
      continue;
    }
    typed += character;
    if (character === '\\' && (!quote || (quote === '"' && /["\\$`]/.test(next)))) {
      text += next;
      typed += next;
      at++;
    } else if (character === quote) quote = '';
    else if (!quote && (character === "'" || character === '"')) quote = character;
    else text += character;
  }
  return [...words, { text, typed, quote }];
}

/** A key in an address is anybody's text, and must not become a command when the line is run. */
export function escaped(text: string, quote: Quote): string {
  if (quote === "'") return text.replaceAll("'", String.raw`'\''`);
  if (quote === '"') return text.replace(/["\\$`]/g, '\\$&').replaceAll('!', String.raw`"\!"`);
  return text.replace(/[^\w.,:=/@+\u0080-\uffff-]/g, '\\$&');
}

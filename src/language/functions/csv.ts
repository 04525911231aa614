import { plural } from '../../base/index.ts';
import { foreignSeparator, normalizeText, objectOf, quoteText, STRING, Value } from '../values/index.ts';
import { refusal } from './define.ts';

const UNQUOTED = /[^,\n"]*/y;

/** RFC 4180 with a header row. Empty lines are skipped. */
export function decodeCsv(text: string): Value {
  const [header, ...rows] = records(text.replace(/\r(\n|$)/g, '$1'));
  if (!header) throw refusal('the CSV has no header row');
  const columns = new Map<string, number>();
  header.map(normalizeText).forEach((name, at) => {
    if (columns.has(name)) throw refusal(`the CSV has two columns named ${quoteText(name)}`);
    columns.set(name, at);
  });
  const type = objectOf([...columns.keys()].map((name) => [name, STRING]));
  const objects = rows.map((row, at) => {
    if (row.length !== header.length) {
      const problem = `row ${at + 2} of the CSV has ${plural(row.length, 'field')}, but the header has ${header.length}`;
      throw refusal(problem + separatorNote(text));
    }
    const attributes = new Map<string, Value>();
    for (const name of type.attributes.keys()) attributes.set(name, Value.string(row[columns.get(name)!]!));
    return Value.sortedObject(attributes, type);
  });
  return Value.list(type, objects);
}

function separatorNote(text: string): string {
  const note = foreignSeparator(/[^\r\n]+/.exec(text)![0]);
  return note ? `: ${note}` : '';
}

function records(text: string): string[][] {
  const rows: string[][] = [];
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '\n') continue;
    const row: string[] = [];
    for (; ; at++) {
      const end = fieldEnd(text, at);
      if (end < 0 || (end < text.length && text[end] !== ',' && text[end] !== '\n')) {
        const line = text.slice(0, at).split('\n').length;
        const isPadded = /^[ \t]+"/.test(text.slice(at, end + 1));
        const fault = isPadded ? 'white space between a comma and a quote' : 'a stray or unclosed quote';
        throw refusal(`line ${line} of the CSV has ${fault}${separatorNote(text)}`);
      }
      row.push(text[at] === '"' ? text.slice(at + 1, end - 1).replaceAll('""', '"') : text.slice(at, end));
      at = end;
      if (text[at] !== ',') break;
    }
    rows.push(row);
  }
  return rows;
}

/** Negative if a quote is never closed. */
function fieldEnd(text: string, start: number): number {
  if (text[start] !== '"') {
    UNQUOTED.lastIndex = start;
    return start + UNQUOTED.exec(text)![0].length;
  }
  let quote = text.indexOf('"', start + 1);
  while (quote >= 0 && text[quote + 1] === '"') quote = text.indexOf('"', quote + 2);
  return quote < 0 ? -1 : quote + 1;
}

// CSV has no rule but commas, so a header written in another way reads as other names, and fails only where one is used.
import { quoteText } from './strings.ts';

const SEPARATORS: readonly (readonly [RegExp, string])[] = [
  [/;/, 'semicolons'],
  [/\t/, 'tabs'],
  [/\|/, 'vertical bars'],
];
const SEPARATOR_LINE = /^\ufeff?sep=.?$/;
const LONGEST_HEADER = 200;

/** Like `the header "a;b" is separated by semicolons…`. Undefined if nothing speaks against commas. */
export function foreignSeparator(header: string): string | undefined {
  if (SEPARATOR_LINE.test(header))
    return `the line ${quoteText(header)}, which only Excel knows, was read as the header. Delete it, and save the file with commas`;
  const found = header.includes(',') ? undefined : SEPARATORS.find(([pattern]) => pattern.test(header));
  return found && separatedBy(header, found[1]);
}

/** A sentence for a name that is missing from a row, if the way its header was written explains that. */
export function csvHeaderHint(wanted: string, names: readonly string[]): string {
  const padded = names.find((name) => name.trim() === wanted);
  if (padded !== undefined) {
    const what = padded.startsWith('\ufeff') ? 'a byte order mark' : 'white space';
    return ` It has ${quoteText(padded)}, with ${what} in the name. If it comes from csvdecode(), take that out of the file's header.`;
  }
  // A comma cuts "sep=," in two, and the second name is empty.
  const [header = '', ...more] = names.filter(Boolean);
  const explainsIt = SEPARATOR_LINE.test(header) || header.split(/[;|\s]+/).includes(wanted);
  if (more.length > 0 || !explainsIt) return '';
  return ` If it comes from csvdecode(), ${foreignSeparator(header) ?? separatedBy(header, 'spaces')}.`;
}

function separatedBy(header: string, separator: string): string {
  const shown = header.length > LONGEST_HEADER ? `${header.slice(0, LONGEST_HEADER)}…` : header;
  return `the header ${quoteText(shown)} is separated by ${separator}, and was read as one name. Save the file with commas`;
}

// Control characters but tab and newline, and the marks that reorder text on screen.
// oxlint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Spells out what a terminal would obey. Apply it to any text that is not ours, before colouring. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNPRINTABLE, (unit) => (unit === '\r' ? '\\r' : `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`));
}

/** Like `printable`, for a place that has room for one line. */
export function printableLine(text: string): string {
  return printable(text).replaceAll('\n', ' ');
}

import { html } from './dom.ts';

const STYLES: Readonly<Record<string, string>> = {
  1: 'bold',
  31: 'red',
  32: 'green',
  33: 'yellow',
  36: 'cyan',
  90: 'gray',
};
const CODE = /\x1b\[(\d+)m/g;
const LINE_SYMBOL = /^ *\x1b\[(3[123])m[-+~]\x1b\[0m /;

export function withoutColors(text: string): string {
  return text.replace(CODE, '');
}

/** Turns a terminal's colours into classes, and marks what was searched for. */
export function drawDiff(text: string, terms: readonly RegExp[]): DocumentFragment {
  const lines = unaligned(text.trimEnd().split('\n'));
  // Tinting every line of a new or deleted object would say nothing.
  const isMixed = new Set(lines.map((line) => LINE_SYMBOL.exec(line)?.[1]).filter(Boolean)).size > 1;
  const drawn = document.createDocumentFragment();
  for (const line of lines) {
    const tint = isMixed && line.startsWith('    ') ? STYLES[LINE_SYMBOL.exec(line)?.[1] ?? ''] : undefined;
    const isForcing = line.includes('\x1b[31m# forces replacement');
    const row = html('div', { class: isForcing ? 'forcing' : tint ? `tint-${tint}` : '' });
    // A long value wraps under its own start.
    const plain = withoutColors(line);
    const indent = /^[ │├└─]*/.exec(plain)![0].length;
    row.style.setProperty('--indent', `${indent + 2}ch`);
    row.style.setProperty('--hang', `${(/^ *(?:[-+~] )?\S+ = /.exec(plain)?.[0].length ?? indent - 1) + 1}ch`);
    const isFound = foundIn(plain, terms);
    let [classes, at] = ['', 0];
    for (const [index, part] of line.split(CODE).entries()) {
      if (index % 2 === 1) classes = part === '0' ? '' : `${classes} ${STYLES[part] ?? ''}`;
      else if (part !== '') {
        row.append(highlighted(part, isFound.subarray(at), classes));
        at += part.length;
      }
    }
    drawn.append(row);
  }
  return drawn;
}

/** Lining up the equals signs can cost half the width. The text of a heredoc is left as it is. */
function unaligned(lines: readonly string[]): string[] {
  let heredocDepth: number | undefined;
  return lines.map((line) => {
    const plain = withoutColors(line);
    const depth = plain.search(/\S/);
    if (heredocDepth !== undefined) {
      if (depth <= heredocDepth + 2 && plain.startsWith('EOT', depth)) heredocDepth = undefined;
      return line;
    }
    if (/<<-EOT( # .*)?$/.test(plain)) heredocDepth = depth;
    return line.replace(/^([^="]*\w) +(?== )/, '$1 ');
  });
}

/** A phrase may run through several colours, so it is sought in the whole line. */
function foundIn(line: string, terms: readonly RegExp[]): Uint8Array {
  const isFound = new Uint8Array(line.length);
  for (const term of terms)
    for (const { index, 0: found } of line.matchAll(term)) isFound.fill(1, index, index + found.length);
  return isFound;
}

function highlighted(text: string, isFound: Uint8Array, classes: string): HTMLElement {
  const span = html('span', { class: classes });
  for (let start = 0, end = 0; start < text.length; start = end) {
    while (end < text.length && isFound[end] === isFound[start]) end++;
    const part = text.slice(start, end);
    span.append(isFound[start] ? html('mark', {}, part) : part);
  }
  return span;
}

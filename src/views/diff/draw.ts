import { isIdentifier } from '../../language/hcl/index.ts';
import { quoteText } from '../../language/values/index.ts';
import { drawPrimitive } from './draw-primitive.ts';
import type { Diff, LabelledDiff } from './model.ts';
import { deeper, hiddenLine, margin, nullSuffix, replacementNote, type Pen } from './pen.ts';

/** These tell objects apart, so they are shown in full even when they stay the same. */
const IDENTIFYING = new Set(['id', 'name', 'tags']);

/** The text after `name = `. Its first line is not indented, and its last has no line ending. */
export function drawDiff(diff: Diff, pen: Pen): string {
  switch (diff.kind) {
    case 'primitive':
      return drawPrimitive(diff, pen, drawDiff);
    case 'sensitive':
      return `(sensitive value)${nullSuffix(diff, pen)}${replacementNote(diff, pen)}`;
    case 'write-only':
      return `(${diff.isSensitive ? 'sensitive, ' : ''}write-only attribute)${nullSuffix(diff, pen)}${replacementNote(diff, pen)}`;
    case 'unknown': {
      const before =
        diff.before && drawDiff({ ...diff.before, forcesReplacement: false }, { ...pen, showsNull: false });
      return `${before ? `${before} -> ` : ''}(known after apply)${replacementNote(diff, pen)}`;
    }
    case 'retyped': {
      const quiet = { ...pen, showsNull: false };
      return `${drawDiff(diff.before, quiet)} ${pen.colors.yellow('->')} ${drawDiff(diff.after, quiet)}`;
    }
    case 'object':
      return enclose('{', drawAttributes(diff.members, deeper(pen, diff.isNested)), '}', diff, pen);
    case 'map':
      return enclose('{', drawEntries(diff, pen), '}', diff.isNested ? withoutNote(diff) : diff, pen);
    case 'list':
      return enclose('[', drawItems(diff.items, !diff.isNested, pen), ']', diff, pen);
    case 'set':
      if (!diff.isNested) return enclose('[', drawItems(diff.items, false, pen), ']', diff, pen);
      return enclose('[', drawItems(diff.items.map(noteFrom(diff)), false, pen), ']', withoutNote(diff), pen);
    case 'block':
      return drawBlock(diff, pen);
  }
}

function enclose(open: string, lines: string, close: string, diff: Diff, pen: Pen): string {
  if (!lines) return `${open}${close}${nullSuffix(diff, pen)}${replacementNote(diff, pen)}`;
  return `${open}${replacementNote(diff, pen)}\n${lines}${margin(pen)}${close}${nullSuffix(diff, pen)}`;
}

/** In nested sets and maps, "forces replacement" stands by the changed members, if there are any. */
function withoutNote(diff: Diff & { kind: 'list' | 'set' | 'map' | 'object' }): Diff {
  const isEmpty = 'items' in diff ? diff.items.length === 0 : diff.members.size === 0;
  return isEmpty ? diff : { ...diff, forcesReplacement: false };
}

function noteFrom(container: Diff): (member: Diff) => Diff {
  return (member) => (container.forcesReplacement ? { ...member, forcesReplacement: true } : member);
}

function widest(names: Iterable<string>): number {
  let width = 0;
  for (const name of names) width = Math.max(width, name.length);
  return width;
}

export function attributeName(name: string): string {
  return isIdentifier(name) ? name : quoteText(name);
}

function drawAttributes(attributes: ReadonlyMap<string, Diff>, pen: Pen): string {
  const names = [...attributes.keys()].map(attributeName);
  const width = widest(names);
  let lines = '';
  let hidden = 0;
  let index = 0;
  attributes.forEach((diff, key) => {
    const name = names[index++]!;
    const own = IDENTIFYING.has(key) ? { ...pen, showsUnchanged: true } : pen;
    if (diff.edit === 'same' && !own.showsUnchanged) hidden++;
    else lines += `${lineStart(diff, own)}${name.padEnd(width)} = ${drawDiff(diff, own)}\n`;
  });
  return lines + hiddenLine(hidden, 'attribute', pen);
}

function drawEntries(map: Diff & { kind: 'map' | 'object' }, outer: Pen): string {
  const pen = deeper(outer, map.edit !== 'delete' && !map.isNested);
  const keys = [...map.members.keys()].map(quoteText);
  const width = map.isNested ? 0 : widest(keys);
  let [lines, hidden, index] = ['', 0, 0];
  for (const member of map.members.values()) {
    const key = keys[index++]!;
    const diff = map.isNested ? noteFrom(map)(member) : member;
    if (diff.edit === 'same' && !pen.showsUnchanged) hidden++;
    else
      lines += `${lineStart(diff, pen)}${key.padEnd(width)} = ${drawDiff(diff, pen)}${map.isNested && diff.kind === 'object' ? ',' : ''}\n`;
  }
  return lines + hiddenLine(hidden, 'element', pen);
}

/** With `hasContext`, the neighbours of a change are shown, and hidden runs are counted where they stand. */
function drawItems(items: readonly Diff[], hasContext: boolean, outer: Pen): string {
  const pen = deeper(outer, false);
  const whole = { ...pen, showsUnchanged: true };
  const isChanged = (index: number): boolean => (items[index]?.edit ?? 'same') !== 'same';
  let [lines, hidden] = ['', 0];
  for (const [index, diff] of items.entries()) {
    if (!pen.showsUnchanged && !isChanged(index) && !(hasContext && (isChanged(index - 1) || isChanged(index + 1)))) {
      hidden++;
      continue;
    }
    if (hasContext) [lines, hidden] = [lines + hiddenLine(hidden, 'element', pen), 0];
    lines += `${lineStart(diff, pen)}${drawDiff(diff, isChanged(index) ? pen : whole)},\n`;
  }
  return lines + hiddenLine(hidden, 'element', pen);
}

function drawBlock(block: Diff & { kind: 'block' }, outer: Pen): string {
  const pen = deeper(outer, true);
  let lines = drawAttributes(block.attributes, pen);
  let hidden = 0;
  for (const [type, blocks] of block.blocks) {
    const shown = pen.showsUnchanged ? blocks : blocks.filter(({ diff }) => diff.edit !== 'same');
    hidden += blocks.length - shown.length;
    if (shown.length > 0) lines += (lines && '\n') + shown.map((each) => drawNestedBlock(type, each, pen)).join('');
  }
  if (hidden > 0) lines += `\n${hiddenLine(hidden, 'block', pen)}`;
  // Only a block that could hold no others is closed on its first line.
  if (!lines && block.blocks.size > 0) return `{${replacementNote(block, outer)}\n${margin(outer)}}`;
  return enclose('{', lines, '}', block, { ...outer, showsNull: false });
}

function drawNestedBlock(type: string, { label, diff }: LabelledDiff, pen: Pen): string {
  const header = label === undefined ? attributeName(type) : `${attributeName(type)} ${quoteText(label)}`;
  return `${lineStart(diff, pen, 'block')}${header} ${drawBody(diff, pen)}\n`;
}

/** Like `drawDiff`, where a block is expected. */
export function drawBody(diff: Diff, pen: Pen): string {
  if (diff.kind !== 'sensitive') return drawDiff(diff, pen);
  const start = `${margin(pen)}  `;
  const lines = `${start}# At least one attribute in this block is (or was) sensitive,\n${start}# so its contents will not be displayed.\n`;
  return enclose('{', lines, '}', diff, { ...pen, showsNull: false });
}

/** The margin, after a warning if the value starts or stops being sensitive. */
function lineStart(diff: Diff, pen: Pen, noun: string = 'attribute value'): string {
  const start = margin(pen, diff.edit);
  if (diff.kind !== 'sensitive' || diff.was === diff.is || diff.edit !== 'update') return start;
  const comment = `${'    '.repeat(pen.depth)}  # `;
  const [first, second] = diff.is
    ? ['will be marked as sensitive and will not', 'display in UI output after applying this change.']
    : ['will no longer be marked as sensitive', 'after applying this change.'];
  const unchanged = diff.content === 'same' ? ' The value is unchanged.' : '';
  return `${comment}${pen.colors.yellow('Warning')}: this ${noun} ${first}\n${comment}${second}${unchanged}\n${start}`;
}

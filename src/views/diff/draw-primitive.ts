import {
  DYNAMIC,
  formatNumber,
  impliedValue,
  parseJson,
  quoteText,
  ValueError,
  type Value,
} from '../../language/values/index.ts';
import { changeOf } from './change.ts';
import { drawLines, foldedQuotes } from './draw-text.ts';
import type { Diff } from './model.ts';
import { deeper, margin, nullSuffix, replacementNote, type Pen } from './pen.ts';
import { diffValue } from './value-diff.ts';

type PrimitiveDiff = Diff & { kind: 'primitive' };
type Draw = (diff: Diff, pen: Pen) => string;

/** `draw` is for the structure inside a string of JSON. */
export function drawPrimitive(diff: PrimitiveDiff, given: Pen, draw: Draw): string {
  const { before, after, edit } = diff;
  const pen = isPlainlyShown(diff, given) ? { ...given, secrets: undefined } : given;
  const ending = (before ? nullSuffix(diff, pen) : '') + replacementNote(diff, pen);
  if (edit !== 'update' && isOneLiner(textOf(before ?? after), pen)) return literal(before ?? after, pen) + ending;
  const shown = edit === 'update' ? [before, after] : [before ?? after];
  if (shown.some((side) => pen.secrets?.occursIn(textOf(side)))) return `(sensitive value)${ending}`;
  const documents = shown.map(parseDocument);
  if (documents.every((document) => document !== undefined)) return drawJson(diff, documents, pen, draw);
  const arrow = ` ${pen.colors.yellow('->')} `;
  if (documents.some((document) => document !== undefined)) {
    const quiet = { ...pen, showsNull: false };
    const gone = drawPrimitive({ ...diff, edit: 'delete', after: undefined }, quiet, draw);
    return gone + arrow + drawPrimitive({ ...diff, edit: 'create', before: undefined }, quiet, draw);
  }
  if (shown.some((side) => textOf(side).includes('\n')))
    return drawLines(
      diff,
      shown.map((side) => (side ? textOf(side) : 'null')),
      pen,
    );
  if (shown.every((side) => side?.kind === 'string')) {
    const { sides, note } = foldedQuotes(shown.map(textOf), pen);
    return sides.join(arrow) + ending + note;
  }
  return shown.map((side) => literal(side, pen)).join(arrow) + ending;
}

/** A secret may be a common word. Hiding a new value for that would blank the plan, and tell what the secret is. */
function isPlainlyShown({ before, after, edit }: PrimitiveDiff, { secrets, trustsNewValues }: Pen): boolean {
  if (!trustsNewValues || !secrets?.hasSources || !after || edit === 'same') return false;
  const words = secrets.commonIn(after);
  return words.size > 0 && ![before, after].some((side) => secrets.occursIn(textOf(side), words));
}

/** No secret, no JSON, no line break, and nothing to fold. */
function isOneLiner(text: string, { secrets, folding }: Pen): boolean {
  return text.length <= (folding?.characters ?? Infinity) && !/^[{[]|\n/.test(text) && !secrets?.occursIn(text);
}

function textOf(value: Value | undefined): string {
  return value?.kind === 'string' ? value.asString() : '';
}

function literal(value: Value | undefined, { colors }: Pen): string {
  if (!value) return colors.gray('null');
  if (value.kind === 'string') return quoteText(value.asString());
  return value.kind === 'number' ? formatNumber(value.asNumber()) : String(value.asBool());
}

function parseDocument(value: Value | undefined): Value | undefined {
  const text = textOf(value);
  if (!text.startsWith('{') && !text.startsWith('[')) return undefined;
  try {
    return impliedValue(parseJson(text));
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

function drawJson(diff: PrimitiveDiff, documents: readonly Value[], pen: Pen, draw: Draw): string {
  const { edit } = diff;
  const inner = diffValue(
    changeOf(edit === 'create' ? undefined : documents[0], edit === 'delete' ? undefined : documents.at(-1)),
    DYNAMIC,
  );
  const isRespaced = edit === 'update' && inner.edit === 'same';
  const note = isRespaced ? ` # whitespace changes${diff.forcesReplacement ? ' force replacement' : ''}` : '';
  const replacement = isRespaced ? '' : replacementNote(diff, pen);
  const innerPen = deeper(pen, false, pen.showsUnchanged || isRespaced);
  const text = draw(inner, innerPen);
  if (!text.includes('\n')) return `jsonencode(${text})${note}${replacement}`;
  const start = margin(innerPen, inner.edit === 'update' ? 'update' : 'same');
  return `jsonencode(${note}\n${start}${text}${replacement}\n${margin(pen)})${nullSuffix(diff, pen)}`;
}

import type { Range } from '../../../base/index.ts';
import { functionCallsOf, traversalsOf, type NativeBlock } from '../../../language/hcl/index.ts';
import { isSecret, type Value } from '../../../language/values/index.ts';
import { wholeRange } from '../names/declarations.ts';
import type { Document } from './document.ts';
import { instanceCountsOf } from './hover.ts';
import { valuesIn, valuesOfName } from './shown-values.ts';

export type Hint = { readonly offset: number } & (
  | { readonly values: readonly Value[] }
  | { readonly instanceCounts: readonly number[] }
);

/** The values that the text does not show already, and the number of instances of each block that repeats. */
export async function hintsIn(document: Document, shown: Range): Promise<Hint[]> {
  const { file, owner } = document;
  const hints: Hint[] = [];
  const isShown = ({ start, end }: Range): boolean => start <= shown.end && shown.start <= end;
  const add = (offset: number, values: readonly Value[]): void => {
    if (values.length > 0 && values.every((value) => value.isWhollyKnown || isSecret(value)))
      hints.push({ offset, values });
  };
  const visit = async (blocks: readonly NativeBlock[]): Promise<void> => {
    const { body } = blocks.at(-1)!;
    for (const attribute of body.attributes.values()) {
      const { expression } = attribute;
      const isComputed =
        traversalsOf(expression).length + functionCallsOf(expression).length > 0 ||
        ['binary', 'conditional', 'for'].includes(expression.kind);
      if (isComputed && isShown(expression.range))
        add(expression.range.end, await valuesIn(document, blocks, attribute, expression));
    }
    for (const inner of body.blocks) if (isShown(wholeRange(inner))) await visit([...blocks, inner]);
  };
  for (const block of file.kind === 'module' ? (file.native?.blocks ?? []) : []) {
    if (!isShown(wholeRange(block))) continue;
    const counts = (await instanceCountsOf(document, block)) ?? [undefined];
    if (counts.every((count) => count !== undefined)) hints.push({ offset: block.range.end, instanceCounts: counts });
    if (block.type === 'variable') add(block.range.end, await valuesOfName(document, owner, `var.${block.labels[0]}`));
    await visit([block]);
  }
  return hints.filter(({ offset }) => shown.start <= offset && offset <= shown.end);
}

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Range } from '../../../base/index.ts';
import { childrenOf, type Expression, type NativeBody } from '../../../language/hcl/index.ts';
import { declarationsIn, wholeRange } from '../names/declarations.ts';
import { kindOf } from '../project/file-kinds.ts';
import type { ParsedFile } from '../project/parsed-file.ts';
import type { Workspace } from '../project/workspace.ts';

const MOST_FOUND = 500;

export interface Item {
  /** It never holds a value. */
  readonly name: string;
  readonly isBlock: boolean;
  readonly range: Range;
  readonly nameRange: Range;
  readonly children: readonly Item[];
}

/** A file's blocks and arguments, in order. */
export function itemsIn(file: ParsedFile): Item[] {
  if (file.native) return itemsOf(file.native);
  return declarationsIn(file).map(({ id, nameRange }) => ({
    name: id,
    isBlock: true,
    range: nameRange,
    nameRange,
    children: [],
  }));
}

function itemsOf({ attributes, blocks }: NativeBody): Item[] {
  const items = [
    ...Array.from(attributes.values(), ({ name, range, nameRange }) => ({
      name,
      isBlock: false,
      range,
      nameRange,
      children: [],
    })),
    ...blocks.map((block) => ({
      name: [block.type, ...block.labels.map((label) => `"${label}"`)].join(' '),
      isBlock: true,
      range: wholeRange(block),
      nameRange: block.range,
      children: itemsOf(block.body),
    })),
  ];
  return items.sort((a, b) => a.range.start - b.range.start);
}

/** The top-level blocks and the locals, in all the open folders, that have each word of a query. */
export async function findItems(workspace: Workspace, query: string, use: (item: Item) => void): Promise<void> {
  const words = query.toLowerCase().split(/[\s."]+/);
  const fits = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  let found = 0;
  for (const path of [...(await workspace.survey()).owned.values()].flat()) {
    if (kindOf(path) === 'variables' || !fits(workspace.files.source(path)?.text ?? '')) continue;
    // A tree that was parsed in this turn cannot be collected before the next.
    await nextTurn();
    const file = workspace.files.parsed(path);
    for (const item of file ? itemsIn(file) : []) {
      const locals =
        item.name === 'locals' ? item.children.map((one) => ({ ...one, name: `local.${one.name}` })) : undefined;
      for (const one of (locals ?? [item]).filter(({ name }) => fits(name))) {
        if (++found > MOST_FOUND) return;
        use(one);
      }
    }
  }
}

/** Bodies, brackets and heredocs. */
export function foldsIn({ attributes, blocks }: NativeBody): Range[] {
  const inside = (expression: Expression): Range[] => [
    ...(['object', 'tuple', 'call', 'for', 'template', 'parentheses'].includes(expression.kind)
      ? [expression.range]
      : []),
    ...childrenOf(expression).flatMap(inside),
  ];
  return [
    ...[...attributes.values()].flatMap(({ expression }) => inside(expression)),
    ...blocks.flatMap(({ body }) => [body.range, ...foldsIn(body)]),
  ];
}

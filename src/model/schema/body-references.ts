import { memoise } from '../../base/index.ts';
import { traversalsOf, type Body, type Expression, type Traversal } from '../../language/hcl/index.ts';
import { layoutOf } from './layout.ts';
import type { BlockSchema } from './model.ts';

interface References {
  readonly expressions: Expression[];
  readonly traversals: Traversal[];
  readonly contents: Map<Traversal, Body>;
}

const references = memoise((body: Body) =>
  memoise((block: BlockSchema) =>
    collect(body, block, [], undefined, { expressions: [], traversals: [], contents: new Map() }),
  ),
);

/** Every expression that `decodeBody` may evaluate. */
export function bodyExpressions(body: Body, block: BlockSchema): readonly Expression[] {
  return references(body)(block).expressions;
}

/** What those expressions refer to, without the iterators of dynamic blocks. */
export function bodyTraversals(body: Body, block: BlockSchema): readonly Traversal[] {
  return references(body)(block).traversals;
}

/** For each traversal that is read only if a dynamic block makes something, that block's content. */
export function dynamicContents(body: Body, block: BlockSchema): ReadonlyMap<Traversal, Body> {
  return references(body)(block).contents;
}

function collect(
  body: Body,
  block: BlockSchema,
  iterators: readonly string[],
  content: Body | undefined,
  found: References,
): References {
  const add = (expression: Expression, hidden: readonly string[], within?: Body): void => {
    found.expressions.push(expression);
    for (const traversal of traversalsOf(expression)) {
      if (hidden.includes(traversal.root)) continue;
      found.traversals.push(traversal);
      if (within) found.contents.set(traversal, within);
    }
  };
  const layout = layoutOf(body, block);
  for (const { expression } of layout.attributes.values()) add(expression, iterators, content);
  for (const { schema, written } of layout.blocks.values()) {
    for (const { body: nested, dynamic } of written) {
      const inner = dynamic ? [...iterators, dynamic.iterator] : iterators;
      if (dynamic) add(dynamic.forEach, iterators);
      if (dynamic?.labels) add(dynamic.labels, inner);
      collect(nested, schema.block, inner, dynamic ? nested : content, found);
    }
  }
  return found;
}

import { rangeText, type Range } from '../../../base/index.ts';
import { childrenOf, type Expression, type NativeBody, type TraversalStep } from '../../../language/hcl/index.ts';

export type TokenKind =
  | 'blockType'
  | 'blockLabel'
  | 'attrName'
  | 'bool'
  | 'number'
  | 'string'
  | 'objectKey'
  | 'keyword'
  | 'traversalStep'
  | 'typeCapsule'
  | 'typePrimitive'
  | 'functionName';

export interface Token {
  readonly range: Range;
  readonly kind: TokenKind;
  /** The types of the blocks around it, and for a label `type` or `name`. */
  readonly within: readonly string[];
}

/** What each word of a file is, in order. */
export function tokensIn(body: NativeBody): Token[] {
  const tokens: Token[] = [];
  readBody(body, [], tokens);
  return tokens.filter(({ range }) => range.start < range.end).sort((a, b) => a.range.start - b.range.start);
}

function readBody({ attributes, blocks }: NativeBody, outer: readonly string[], tokens: Token[]): void {
  for (const { name, nameRange, expression } of attributes.values()) {
    tokens.push({ range: nameRange, kind: 'attrName', within: outer });
    const isType = name === 'type' && ['variable', 'output', 'input'].includes(outer.join());
    readExpression(expression, isType, (range, kind) => tokens.push({ range, kind, within: [] }));
  }
  for (const { type, typeRange, labelRanges, body } of blocks) {
    const within = [...outer, type];
    tokens.push({ range: typeRange, kind: 'blockType', within });
    for (const [at, range] of labelRanges.entries())
      tokens.push({ range, kind: 'blockLabel', within: [...within, at < labelRanges.length - 1 ? 'type' : 'name'] });
    readBody(body, within, tokens);
  }
}

function readExpression(expression: Expression, isType: boolean, add: (range: Range, kind: TokenKind) => void): void {
  const addSteps = (steps: readonly TraversalStep[]): void => {
    for (const { kind, range } of steps)
      if (kind === 'attr')
        add(rangeText(range).startsWith('.') ? { ...range, start: range.start + 1 } : range, 'traversalStep');
  };
  if (expression.kind === 'literal') {
    const { kind } = expression.value;
    add(expression.range, kind === 'string' || kind === 'number' || kind === 'bool' ? kind : 'keyword');
  } else if (expression.kind === 'traversal') {
    add(expression.traversal.rootRange, isType ? 'typePrimitive' : 'traversalStep');
    addSteps(expression.traversal.steps);
  } else if (expression.kind === 'bare-key') add(expression.range, 'objectKey');
  else if (expression.kind === 'call') add(expression.nameRange, isType ? 'typeCapsule' : 'functionName');
  else if (expression.kind === 'steps') addSteps(expression.steps);
  for (const child of childrenOf(expression)) readExpression(child, isType, add);
}

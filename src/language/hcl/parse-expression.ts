import { rangeBetween } from '../../base/index.ts';
import { parseNumber, Value } from '../values/index.ts';
import type { Cursor } from './cursor.ts';
import { readCall, readObject, readTuple } from './parse-collection.ts';
import { readSuffixes } from './parse-suffix.ts';
import { readString } from './parse-template.ts';
import type { BinaryOperator, Expression } from './syntax.ts';
import * as T from './token.ts';

const OPERATORS: ReadonlyMap<number, { readonly operator: BinaryOperator; readonly precedence: number }> = new Map([
  [T.OR, { operator: '||', precedence: 1 }],
  [T.AND, { operator: '&&', precedence: 2 }],
  [T.EQUAL, { operator: '==', precedence: 3 }],
  [T.NOT_EQUAL, { operator: '!=', precedence: 3 }],
  [T.LESS, { operator: '<', precedence: 4 }],
  [T.LESS_OR_EQUAL, { operator: '<=', precedence: 4 }],
  [T.GREATER, { operator: '>', precedence: 4 }],
  [T.GREATER_OR_EQUAL, { operator: '>=', precedence: 4 }],
  [T.PLUS, { operator: '+', precedence: 5 }],
  [T.MINUS, { operator: '-', precedence: 5 }],
  [T.STAR, { operator: '*', precedence: 6 }],
  [T.SLASH, { operator: '/', precedence: 6 }],
  [T.PERCENT, { operator: '%', precedence: 6 }],
]);

export function readExpression(cursor: Cursor): Expression {
  cursor.descend();
  const errors = cursor.sink.errorCount;
  let expression = readOperations(cursor, 1);
  if (!cursor.failedSince(errors) && cursor.readIf(T.QUESTION)) expression = readBranches(cursor, expression);
  cursor.depth--;
  return expression;
}

function readBranches(cursor: Cursor, condition: Expression): Expression {
  const errors = cursor.sink.errorCount;
  const whenTrue = readExpression(cursor);
  if (cursor.failedSince(errors)) return condition;
  if (!cursor.readIf(T.COLON)) {
    const detail = 'Write both results: condition ? a : b. To use several lines, put it all in parentheses.';
    cursor.error('Missing false expression in conditional', detail, cursor.nextRange());
    return condition;
  }
  const whenFalse = readExpression(cursor);
  return { kind: 'conditional', condition, whenTrue, whenFalse, range: rangeBetween(condition.range, whenFalse.range) };
}

function readOperations(cursor: Cursor, lowestPrecedence: number): Expression {
  const errors = cursor.sink.errorCount;
  let left = readSuffixes(cursor, readTerm(cursor));
  while (!cursor.failedSince(errors)) {
    const next = OPERATORS.get(cursor.peek());
    if (!next || next.precedence < lowestPrecedence) break;
    cursor.read();
    const right = readOperations(cursor, next.precedence + 1);
    left = { kind: 'binary', operator: next.operator, left, right, range: rangeBetween(left.range, right.range) };
  }
  return left;
}

function readTerm(cursor: Cursor): Expression {
  const kind = cursor.peek();
  switch (kind) {
    case T.NAME:
      return readName(cursor);
    case T.OPEN_QUOTE:
    case T.OPEN_HEREDOC:
      return readString(cursor);
    case T.NUMBER:
      return { kind: 'literal', value: readNumber(cursor), range: cursor.rangeOf(cursor.previous) };
    case T.OPEN_BRACKET:
      return readTuple(cursor);
    case T.OPEN_BRACE:
      return readObject(cursor);
    case T.OPEN_PAREN:
      return readParentheses(cursor);
    case T.MINUS:
    case T.BANG:
      return readUnary(cursor, kind === T.MINUS ? '-' : '!');
    default:
      if (kind === T.END) cursor.errorUnlessLost('Missing expression', 'The text ends where a value should start.');
      else cursor.errorUnlessLost('Invalid expression', describeBadStart(cursor, kind));
      cursor.lost = true;
      return { kind: 'invalid', range: cursor.nextRange() };
  }
}

function describeBadStart(cursor: Cursor, kind: number): string {
  if (kind === T.NEWLINE)
    return 'The line ends where a value should start. To go on in the next line, use parentheses.';
  const { text, starts } = cursor.tokens;
  if (text.startsWith('<<', starts[cursor.index])) {
    const marker = /^(<<-?[\p{ID_Continue}-]+)[^\S\r\n]+\r?\n/u.exec(text.slice(starts[cursor.index]))?.[1];
    if (marker)
      return `There are spaces after ${marker}, which editors do not show. Delete them: the line must end right after the name.`;
    return 'A heredoc starts with <<NAME and then a line break, with no space or comment between them.';
  }
  return 'A value should start here: a number, a quoted string, a name, or an opening bracket.';
}

function readName(cursor: Cursor): Expression {
  const first = cursor.index;
  const name = cursor.readText();
  const next = cursor.peek();
  if (next === T.OPEN_PAREN || next === T.DOUBLE_COLON) return readCall(cursor, name, first);
  const range = cursor.rangeOf(first);
  if (name === 'true') return { kind: 'literal', value: Value.TRUE, range };
  if (name === 'false') return { kind: 'literal', value: Value.FALSE, range };
  if (name === 'null') return { kind: 'literal', value: Value.NULL, range };
  return {
    kind: 'traversal',
    traversal: { root: name, steps: [], range, rootRange: range, followedBy: undefined },
    range,
  };
}

export function readNumber(cursor: Cursor): Value {
  const number = parseNumber(cursor.readText());
  if (number !== undefined) return Value.number(number);
  const detail = 'This is not a number that can be read. If it is a version or an address, put it in quotes.';
  cursor.error('Invalid number literal', detail, cursor.rangeOf(cursor.previous));
  return Value.DYNAMIC;
}

function readUnary(cursor: Cursor, operator: '-' | '!'): Expression {
  const first = cursor.index;
  cursor.read();
  cursor.descend();
  const operand = readSuffixes(cursor, readTerm(cursor));
  cursor.depth--;
  return { kind: 'unary', operator, operand, range: cursor.rangeFrom(first) };
}

function readParentheses(cursor: Cursor): Expression {
  const first = cursor.index;
  const { seesNewlines } = cursor;
  cursor.read();
  cursor.seesNewlines = false;
  const errors = cursor.sink.errorCount;
  const inner = readExpression(cursor);
  if (cursor.sink.errorCount > errors) {
    cursor.skipPast(T.CLOSE_PAREN);
  } else if (cursor.read() !== T.CLOSE_PAREN) {
    const detail = `The parenthesis opened on line ${cursor.file.lineAt(cursor.rangeOf(first).start)} should close here.`;
    cursor.error('Unbalanced parentheses', detail, cursor.rangeOf(cursor.previous));
    cursor.lost = true;
  }
  cursor.seesNewlines = seesNewlines;
  return { kind: 'parentheses', inner, range: cursor.rangeFrom(first) };
}

// A part of a variable's value may come from an `optional()` in its type, whoever sets the rest.
import { Diagnostics } from '../../../base/index.ts';
import { containsSecret, type Value } from '../../../language/values/index.ts';
import { evaluate, type Expression } from '../../../language/hcl/index.ts';
import { editAt, textOf } from './edits.ts';
import type { Cause } from './cause.ts';
import { partOf, type Keys } from './keys.ts';
import { writtenMembers, type Written } from './written.ts';

/** The defaults that may have given the part of `value` at `keys`. A cause stands for one that may have been taken out. */
export function optionalDefaults(type: Expression, value: Value | undefined, keys: Keys): (Written | Cause)[] {
  const visit = (expression: Expression, path: Keys): (Written | Cause)[] => {
    if (expression.kind !== 'call' || !expression.args[0]) return [];
    const [inner, fallback] = expression.args;
    const wanted = keys[path.length];
    const among = (members: Iterable<[string | number, Expression]>): (Written | Cause)[] =>
      [...members].flatMap(([key, member]) =>
        wanted === undefined || String(wanted) === String(key) ? visit(member, [...path, key]) : [],
      );
    if (expression.name === 'object') return among(writtenMembers(inner) ?? []);
    if (expression.name === 'tuple') return among(inner.kind === 'tuple' ? inner.items.entries() : []);
    if (expression.name !== 'optional') return visit(inner, [...path, wanted]);
    // The answer must not tell what a secret holds.
    const part = partOf(value, path);
    const seen = part?.isWhollyKnown && !containsSecret(part) ? part : undefined;
    const nested = visit(inner, path);
    if (!fallback)
      return seen?.isNull && path.length <= keys.length ? [editAt(expression.range, 'collection')] : nested;
    return seen && !mayHold(seen, fallback) ? nested : [[fallback, keys.slice(path.length)], ...nested];
  };
  return visit(type, []);
}

/** By their words, since a default is converted, and filled in with further defaults. */
function mayHold(part: Value, fallback: Expression): boolean {
  const wordsOf = (value: Value | undefined): string[] => textOf(value).split('\0').filter(Boolean);
  const [held, given] = [new Set(wordsOf(part)), wordsOf(evaluate(fallback, undefined, new Diagnostics()))];
  return given.length === 0 ? held.size === 0 : given.every((word) => held.has(word));
}

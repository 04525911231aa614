import { compareText } from '../../base/index.ts';
import { formatNumber, type Value } from '../../language/values/index.ts';
import { align } from './align.ts';
import { itemsOf, memberChange, type Change } from './change.ts';

/** The changes of a map's or object's members, by sorted key. */
export function changesByKey(change: Change): [string, Change][] {
  const { before, after } = change;
  const keysOf = (value: Value | undefined): string[] => (value?.isPresent ? [...value.entries().keys()] : []);
  const added = keysOf(after).filter((key) => !before?.get(key));
  const keys = [...keysOf(before), ...added];
  if (added.length > 0 && added.length < keys.length) keys.sort(compareText);
  return keys.map((key) => [key, memberChange(change, key, before?.get(key), after?.get(key))]);
}

export function changesByIndex(change: Change): Change[] {
  const [before, after] = [itemsOf(change.before), itemsOf(change.after)];
  const length = Math.max(before.length, after.length);
  return Array.from({ length }, (_, index) => memberChange(change, index, before[index], after[index]));
}

/** For a list: item by item if its length holds and it was not just reordered, and otherwise along what is common. */
export function changesInOrder(change: Change): Change[] {
  const [before, after] = [itemsOf(change.before), itemsOf(change.after)];
  if (before === after || before.length === 0 || after.length === 0) return changesByIndex(change);
  const [left, right] = [before.map(contentKey), after.map(contentKey)];
  if (left.length === right.length && !isReordering(left, right)) return changesByIndex(change);
  const isObject = (value: Value): boolean => value.kind === 'object';
  return align(left, right, (x, y) => isObject(before[x]!) && isObject(after[y]!)).map(([x, y]) =>
    memberChange(change, x ?? y, x === undefined ? x : before[x], y === undefined ? y : after[y]),
  );
}

/** As in Terraform, it is enough that every old item is still there, however often. */
function isReordering(left: readonly string[], right: readonly string[]): boolean {
  const kept = new Set(right);
  return left.every((key) => kept.has(key));
}

/** For a set: what stays or goes, and then what comes. */
export function changesByContent(change: Change): Change[] {
  const [before, after] = [itemsOf(change.before), itemsOf(change.after)];
  const candidates = new Map(before.length > 0 ? after.map((item) => [contentKey(item), item]) : []);
  const kept = new Set<Value | undefined>();
  const changes = before.map((item) => {
    const same = candidates.size > 0 ? candidates.get(contentKey(item)) : undefined;
    kept.add(same);
    return memberChange(change, undefined, item, same);
  });
  for (const item of after) if (!kept.has(item)) changes.push(memberChange(change, undefined, undefined, item));
  return changes;
}

/** Equal for values that read the same, whatever their types and marks. */
function contentKey(value: Value): string {
  if (!value.isPresent) return value.isNull ? 'null' : '?';
  if (value.kind === 'string') return JSON.stringify(value.asString());
  if (value.kind === 'number') return formatNumber(value.asNumber());
  if (value.kind === 'bool') return String(value.asBool());
  if (value.isSequence) return `[${value.items().map(contentKey).join()}]`;
  return `{${[...value.entries()].map(([key, member]) => JSON.stringify(key) + contentKey(member)).join()}}`;
}

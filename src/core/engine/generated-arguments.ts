// Providers store zeros for what is unset, and both of two arguments that exclude each other. Their own validation tells which to leave out.
import { groupBy } from '../../base/index.ts';
import { mapMembers, Value } from '../../language/values/index.ts';
import { isSingle, type BlockSchema } from '../../model/schema/index.ts';

type Route = readonly (string | number)[];

/** An argument or a nested block that a configuration may leave out. */
interface Optional {
  readonly route: Route;
  /** What stands in its place then. */
  readonly absent: Value;
  readonly isEmpty: boolean;
  /** Without it, the provider keeps what the object has. No schema says that of a block, so the plan has to show it. */
  readonly isComputed: boolean;
}

/** A provider's words for each fault that it finds in a configuration. */
export type Judge = (config: Value) => Promise<readonly string[]>;

export interface Trimmed {
  readonly config: Value;
  /** What was left out although it had a value. No plan shows that, since the provider keeps it. */
  readonly leftOut: readonly string[];
}

/** Bounds the calls for an object with thousands of nested blocks. */
const MOST_TRIALS = 500;

/** Leaves out one argument after another, for as long as that lessens the faults. A value that the object would lose stays. */
export async function withoutFaults(block: BlockSchema, given: Value, judge: Judge): Promise<Trimmed> {
  const leftOut = new Set<string>();
  let [config, faults, trials] = [given, await judge(given), 0];
  const attempt = async (dropped: readonly Optional[]): Promise<boolean> => {
    if (dropped.length === 0 || ++trials > MOST_TRIALS) return false;
    const lesser = replacedAll(config, dropped, 0);
    const left = await judge(lesser);
    if (left.length >= faults.length) return false;
    [config, faults] = [lesser, left];
    for (const one of dropped) if (!one.isEmpty) leftOut.add(namesOf(one.route));
    return true;
  };
  const step = async (): Promise<boolean> => {
    const words = new Set(faults.join(' ').split(/\W+/));
    const isNamed = ({ route }: Optional): boolean => words.has(String(route.at(-1)));
    // Of two that exclude each other, like availability_zone and availability_zone_id, the first is the usual one.
    const candidates = optionals(block, config, [])
      .filter((one) => one.isEmpty || (one.isComputed && isNamed(one)))
      .reverse()
      .sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)));
    const empty = candidates.filter(({ isEmpty }) => isEmpty);
    // Equal faults in several members of a set are reported as one, so the same argument goes from all at once.
    const trialsOf = [
      ...groupBy(empty, ({ route }) => namesOf(route)).values(),
      empty,
      ...candidates.filter(({ isEmpty }) => !isEmpty).map((one) => [one]),
    ];
    for (const dropped of trialsOf) if (await attempt(dropped)) return true;
    return false;
  };
  while (faults.length > 0 && (await step()));
  return { config, leftOut: [...leftOut].sort() };
}

function namesOf(route: Route): string {
  return route.filter((step) => typeof step === 'string').join('.');
}

function optionals(block: BlockSchema, object: Value, route: Route): Optional[] {
  if (!object.isPresent) return [];
  const found: Optional[] = [];
  const add = (at: Route, value: Value, absent: Value, isComputed: boolean): void =>
    void found.push({ route: at, absent, isEmpty: isEmpty(value), isComputed });
  for (const [name, { optional, computed, nested }] of block.attributes) {
    const [value, at] = [object.get(name)!, [...route, name]];
    if (!value.isPresent) continue;
    if (optional) add(at, value, Value.null(value.type), computed);
    for (const [inner, member] of objectsIn(value, nested?.nesting === 'single', at)) {
      if (nested) found.push(...optionals(nested, member, inner));
      // The legacy SDK gives some blocks the type of an object, and does not say which of its parts are optional.
      else
        for (const [key, part] of member.entries())
          if (part.isPresent && isEmpty(part)) add([...inner, key], part, Value.null(part.type), false);
    }
  }
  for (const [name, { nesting, block: inner }] of block.blocks) {
    const [value, at] = [object.get(name)!, [...route, name]];
    const members = objectsIn(value, isSingle(nesting), at);
    if (members.length > 0) add(at, value, withoutBlocks(value, isSingle(nesting)), true);
    for (const [place, member] of members) found.push(...optionals(inner, member, place));
  }
  return found;
}

function objectsIn(value: Value, isOne: boolean, route: Route): [Route, Value][] {
  if (!value.isPresent) return [];
  if (isOne) return [[route, value]];
  const members = value.isSequence ? value.items().entries() : value.isMapping ? value.entries() : [];
  return [...members].flatMap(([key, member]): [Route, Value][] =>
    member.isPresent && member.kind === 'object' ? [[[...route, key], member]] : [],
  );
}

function withoutBlocks({ type }: Value, isOne: boolean): Value {
  if (isOne || !('element' in type)) return Value.null(type);
  return type.kind === 'map'
    ? Value.map(type.element, [])
    : (type.kind === 'set' ? Value.set : Value.list)(type.element, []);
}

function isEmpty(value: Value): boolean {
  if (!value.isPresent) return true;
  if (value.kind === 'object') return [...value.entries().values()].every(isEmpty);
  if (value.isSequence) return value.items().every((item) => item.kind === 'object' && isEmpty(item));
  if (value.isMapping) return value.length === 0;
  return value.kind === 'string'
    ? value.asString() === ''
    : value.kind === 'bool'
      ? !value.asBool()
      : value.asNumber() === 0;
}

/** All at once, since a change to one member of a set may move the others. */
function replacedAll(value: Value, dropped: readonly Optional[], depth: number): Value {
  const here = dropped.find(({ route }) => route.length === depth);
  if (here || dropped.length === 0) return here?.absent ?? value;
  return mapMembers(value, (member, key) =>
    replacedAll(
      member,
      dropped.filter(({ route }) => route[depth] === key),
      depth + 1,
    ),
  );
}

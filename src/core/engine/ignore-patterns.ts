// `ignore_changes` in `loam.hcl`, whose paths may have wildcards and may lead into any value.
import { entryOf } from '../../base/index.ts';
import { hashKey, mapMembers, tryConvert, Value } from '../../language/values/index.ts';
import { fitsStep, type AttributePattern } from '../../model/addrs/index.ts';
import { sameValue } from './objects.ts';

/** `config` with the prior value put back wherever the pattern leads. Marks travel with the values. */
export function restorePattern(prior: Value, config: Value, [step, ...rest]: AttributePattern): Value {
  if (step === undefined) return prior;
  if (!config.isKnown) return config;
  const fits = (key: string | number): boolean => fitsStep(step, key);
  if (rest.length === 0 && (config.kind === 'map' || (config.isPresent && config.isMapping && prior.isMapping)))
    return restoreKeys(prior, config, fits);
  if (!config.isPresent || !prior.isPresent) return config;

  const items = prior.isSequence ? prior.items() : [];
  const counterpart: (member: Value, key: string | number) => Value | undefined =
    config.kind === 'set' ? pairing(items, rest) : (_, key) => (typeof key === 'string' ? prior.get(key) : items[key]);
  return mapMembers(config, (member, key) => {
    const before = fits(key) ? counterpart(member, key) : undefined;
    if (!before) return member;
    const restored = restorePattern(before.withMarks(prior.marks), member, rest);
    // The members of a collection must keep one type.
    return config.kind === 'object' || config.kind === 'tuple'
      ? restored
      : (tryConvert(restored, member.type) ?? member);
  });
}

/** A set's items have no place, so each is paired with an unused one that differs only in what is ignored. */
function pairing(stored: readonly Value[], ignored: AttributePattern): (member: Value) => Value | undefined {
  const unused = new Set(stored);
  const byLeaf = new Map<string, Set<Value>>();
  const having = (leaf: string): Set<Value> => entryOf(byLeaf, leaf, () => new Set<Value>());
  for (const item of stored) for (const leaf of leavesOf(item)) having(leaf).add(item);
  return (member) => {
    // Its partner has all its leaves. Going by the rarest spares comparing every pair.
    let candidates = unused;
    for (const leaf of leavesOf(member, ignored)) if (having(leaf).size < candidates.size) candidates = having(leaf);
    for (const item of candidates) {
      if (!isCoveredBy(restorePattern(item, member, ignored), item)) continue;
      unused.delete(item);
      for (const leaf of leavesOf(item)) having(leaf).delete(item);
      return item;
    }
    return undefined;
  };
}

/** A text for each known primitive in a value, with the names that lead to it. */
function* leavesOf(value: Value, except?: AttributePattern, names: string = ''): Generator<string> {
  if (except?.length === 0 || !value.isPresent) return;
  if (!value.isSequence && !value.isMapping) return yield names + hashKey(value);
  for (const [key, member] of value.isSequence ? value.items().entries() : value.entries()) {
    const inside = except && fitsStep(except[0]!, key) ? except.slice(1) : undefined;
    yield* leavesOf(member, inside, typeof key === 'string' ? `${names}${key}.` : names);
  }
}

/** Ignoring a key also ignores its coming and going. */
function restoreKeys(prior: Value, config: Value, fits: (key: string) => boolean): Value {
  const { type } = config;
  if (type.kind === 'object' && !prior.isPresent) return config;
  const entriesOf = (value: Value): (readonly [string, Value])[] =>
    value.isPresent && value.isMapping ? [...value.entries()] : [];
  const kept = entriesOf(config).filter(([key]) => !fits(key));
  const restored = entriesOf(prior).flatMap(([key, member]) => {
    const value = !fits(key) ? undefined : type.kind === 'map' ? tryConvert(member, type.element) : member;
    return value ? [[key, value.withMarks(prior.marks)] as const] : [];
  });
  const entries = [...kept, ...restored];
  if (entries.length === 0 && (config.isNull || (prior.isNull && config.length > 0))) return Value.null(type);
  return (type.kind === 'map' ? Value.map(type.element, entries) : Value.object(entries)).withMarks(config.marks);
}

/** Whether all that `given` sets is so in `stored`, which also has what the provider computed. */
function isCoveredBy(given: Value, stored: Value): boolean {
  if (given.isNull || sameValue(given, stored)) return true;
  if (!given.isPresent || !stored.isPresent) return false;
  if (given.kind === 'object')
    return [...given.entries()].every(([name, member]) => isCoveredBy(member, stored.get(name) ?? Value.NULL));
  return (
    given.kind === 'list' &&
    stored.isSequence &&
    given.length === stored.length &&
    given.items().every((item, index) => isCoveredBy(item, stored.items()[index]!))
  );
}

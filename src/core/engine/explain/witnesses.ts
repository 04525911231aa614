// The state holds no variables. But an attribute that is set to a variable, and to nothing more, holds its old value.
import { entryOf, type Range } from '../../../base/index.ts';

import { differs, type ResourceChange } from '../../../model/plan/index.ts';
import { layoutOf } from '../../../model/schema/index.ts';
import { containsSecret, tryConvert, type Value } from '../../../language/values/index.ts';
import type { Evidence } from './evidence.ts';
import { formatKeys, keysOf, partOf, startsWith, type Keys } from './keys.ts';
import { callerOf, eachValue, narrowed, writtenMembers, type Standpoint, type Written } from './written.ts';

/** An attribute that shows what a part of a root variable was. */
export interface Witness {
  readonly attribute: string;
  /** The variable's name, then the part of it. */
  readonly keys: Keys;
  readonly before: Value;
  readonly after: Value;
  /** The references by which the variable gets there. */
  readonly route: readonly Range[];
}

type Copy = [inValue: Keys, inVariables: Keys, route: readonly Range[]];

export async function findWitnesses(evidence: Evidence): Promise<Map<unknown, Witness[]>> {
  const byVariable = new Map<unknown, Witness[]>();
  for (const change of evidence.plan.changes) {
    const found = change.before.isPresent && change.after.isPresent ? await evidence.locate(change.addr) : undefined;
    if (!found) continue;
    const { node, place } = found;
    const { ignoreChanges, body } = node.resource;
    if (ignoreChanges === 'all' || ignoreChanges.length > 0 || change.ignored) continue;
    for (const [name, { expression }] of layoutOf(body, node.schema!.block).attributes) {
      for (const [inAttribute, keys, route] of copiesOfVariables([expression, []], {
        ...place,
        block: node.resource,
      })) {
        const witness = testify(evidence, change, [name, ...inAttribute], keys);
        if (witness) entryOf(byVariable, keys[0], () => []).push({ ...witness, route });
      }
    }
  }
  return byVariable;
}

function testify(
  evidence: Evidence,
  change: ResourceChange,
  attribute: Keys,
  keys: Keys,
): Omit<Witness, 'route'> | undefined {
  const stored = evidence.driftOf(change.addr)?.before ?? change.before;
  const [before, after] = [partOf(stored, attribute), partOf(change.after, attribute)];
  const variable = evidence.rootVariable(keys);
  if (!before?.isPresent || !after || !variable || [before, after].some(containsSecret)) return undefined;
  // A provider that rewrites what it is given is no witness.
  if (differs(tryConvert(variable, after.type), after)) return undefined;
  return { attribute: change.addr.id + formatKeys(attribute), keys, before, after };
}

/** Pairs each part of a value with the part of a root variable that it is a plain copy of. */
function copiesOfVariables(written: Written, at: Standpoint, before: readonly Range[] = []): Copy[] {
  const [expression, keys] = narrowed(written) ?? [];
  if (!expression || !keys) return [];
  const members = writtenMembers(expression);
  if (members) {
    return [...members].flatMap(([name, member]) =>
      copiesOfVariables([member, []], at, before).map(([inner, ...rest]): Copy => [[name, ...inner], ...rest]),
    );
  }
  if (expression.kind !== 'traversal') return [];
  const { module } = at;
  const route = [...before, expression.range];
  const { node, reference } = module.nodes.bindings.get(expression.traversal) ?? {};
  const [name, ...rest] = [...keysOf(expression.traversal.steps), ...keys];
  const element = reference && eachValue(reference, rest, at);
  if (element) return copiesOfVariables(element, { module }, route);
  if (node?.kind === 'local') return copiesOfVariables([node.local.expression, rest], { module }, route);
  if (node?.kind !== 'variable' && node?.kind !== 'validation') return [];
  if (!module.parent) return [[[], [name, ...rest], route]];
  const input = module.config.call!.inputs.get(node.variable.name);
  return input ? copiesOfVariables([input.expression, rest], callerOf(module), route) : [];
}

/** The references that every witness of a part relies on. Were one of them new, they would all be wrong. */
export function sharedReferences(witnesses: readonly Witness[], keys: Keys): Range[] {
  const [first = [], ...others] = witnesses
    .filter((witness) => startsWith(keys, witness.keys))
    .map(({ route }) => route);
  const isSame = (a: Range, b: Range): boolean => a.start === b.start && a.file.name === b.file.name;
  return first.filter((range) => others.every((route) => route.some((other) => isSame(other, range))));
}

/** What the witnesses agree on about one part of a variable: how it has changed, that it has not, or nothing. */
export function verdict(witnesses: readonly Witness[], keys: Keys): Witness | 'unchanged' | undefined {
  const whole = witnesses.flatMap((witness) => {
    if (!startsWith(keys, witness.keys)) return [];
    const rest = keys.slice(witness.keys.length);
    const [before, after] = [partOf(witness.before, rest), partOf(witness.after, rest)];
    return before && after
      ? [{ ...witness, attribute: witness.attribute + formatKeys(rest), keys, before, after }]
      : [];
  });
  const [first] = whole;
  if (!first) {
    const part = witnesses.find((witness) => startsWith(witness.keys, keys) && differs(witness.before, witness.after));
    const found = part && verdict(witnesses, part.keys);
    return found === 'unchanged' ? undefined : found;
  }
  if (whole.some(({ before }) => differs(tryConvert(before, first.before.type), first.before))) return undefined;
  return differs(first.before, first.after) ? first : 'unchanged';
}

// What the rest of a plan says about a suspected edit. An edit shows in all that it feeds, and in nothing else.
import { changedAttributes, differs, type ResourceChange } from '../../../model/plan/index.ts';
import { layoutOf } from '../../../model/schema/index.ts';
import { tryConvert, type Value } from '../../../language/values/index.ts';
import { gathered, type Cause } from './cause.ts';
import type { Evidence } from './evidence.ts';
import { ExpressionTracer } from './expressions.ts';
import { differingParts, differsAt, partOf, type Keys } from './keys.ts';
import { clueOf, fittingLines } from './suspects.ts';
import { writtenAt } from './written.ts';

const nothing = (): Promise<Cause[]> => Promise.resolve([]);
const NO_BLOCKS = { ofReference: nothing, ofDeferred: nothing, explain: nothing };

/** For each line, how many changed attributes an edit of it would explain. */
export async function explainingLines(evidence: Evidence): Promise<Map<string, number>> {
  const tracer = new ExpressionTracer(evidence, NO_BLOCKS, 'expressions');
  const counts = new Map<string, number>();
  for (const change of evidence.plan.changes) {
    const parts = changedAttributes(change).flatMap((name) => differingParts(change, [name]));
    const found = parts.length > 0 && !evidence.driftOf(change.addr) ? await evidence.locate(change.addr) : undefined;
    if (!found) continue;
    const { resource, schema } = found.node;
    for (const keys of parts.filter((part) => partOf(change.after, part)?.isWhollyKnown !== false)) {
      const written = writtenAt(resource.body, schema!.block, keys);
      const causes = await gathered(written, (part) => tracer.trace(part, { ...found.place, block: resource }));
      for (const line of fittingLines(causes, clueOf(partOf(change.before, keys), partOf(change.after, keys))))
        counts.set(line, (counts.get(line) ?? 0) + 1);
    }
  }
  return counts;
}

/** The ids of the places that give some attribute the value that it already has. */
export async function steadyPlaces(evidence: Evidence, reach: 'faithful' | 'expressions'): Promise<Set<string>> {
  const tracer = new ExpressionTracer(evidence, NO_BLOCKS, reach);
  const reached = new Set<Cause>();
  for (const change of evidence.plan.changes) {
    const found = change.before.isPresent && change.after.isPresent ? await evidence.locate(change.addr) : undefined;
    if (!found || evidence.driftOf(change.addr)) continue;
    const { resource, schema } = found.node;
    const at = { ...found.place, block: resource };
    for (const [name, { expression }] of layoutOf(resource.body, schema!.block).attributes) {
      const written = await evidence.valueOf(expression, at);
      for (const keys of steadyParts(change, name, written, []))
        for (const cause of await tracer.trace([expression, keys], at)) reached.add(cause);
    }
  }
  for (const { because = [] } of reached) for (const cause of because) reached.add(cause);
  return new Set([...reached].flatMap(({ edit }) => edit?.id ?? []));
}

/** What the configuration gives must be what is planned: `ignore_changes` or the provider may have kept the old value. */
function steadyParts(change: ResourceChange, name: string, written: Value | undefined, keys: Keys): Keys[] {
  const [given, after] = [partOf(written, keys), partOf(change.after, [name, ...keys])];
  if (!given?.isPresent || !after?.isPresent) return [];
  if (given.isMapping)
    return [...given.entries().keys()].flatMap((key) => steadyParts(change, name, written, [...keys, key]));
  const isSteady =
    after.isWhollyKnown && !differsAt(change, [name, ...keys]) && !differs(tryConvert(given, after.type), after);
  return isSteady ? [keys] : [];
}

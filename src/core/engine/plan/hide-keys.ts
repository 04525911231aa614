// Which blocks' instance keys a plan hides from people, where no mark on a `for_each` says so.
import { Value } from '../../../language/values/index.ts';
import { moduleAddr, type InstanceAddr } from '../../../model/addrs/index.ts';
import type { SecretTexts } from '../../../model/provider/index.ts';
import type { StoredInstance } from '../../../model/state/index.ts';
import type { Walk } from '../walk.ts';
import type { Draft } from './draft.ts';
import { hasTracedSecrets } from './found-secrets.ts';

/**
 * A stored instance may have a secret for its key, even if its block is gone or it has moved. A plan that expands every
 * block lets a common word pass for now, since a `for_each` may give it in plain sight.
 */
export function hideStoredKeys(draft: Draft, instances: Iterable<StoredInstance>): void {
  const { walk, search, inputs } = draft;
  if (!search.hasSources) return;
  for (const { addr } of instances)
    for (const one of [addr, inputs.origins.get(addr.id)?.addr ?? addr])
      hideFoundKeys(walk, search, one, draft.expandsAll ? textKeys(addr).map(([, key]) => key) : []);
}

/** No `for_each` explains the key of an instance that is no longer declared, but one may explain those of its modules. */
export async function hideOrphanKeys(draft: Draft, addr: InstanceAddr): Promise<void> {
  const { walk, search } = draft;
  if (!textKeys(addr).some(([, key]) => search.occursIn(key))) return;
  if (draft.expandsAll) await walk.evaluator.findModule(addr.module);
  hideFoundKeys(walk, search, addr, draft.expandsAll ? declaredKeys(draft, addr) : []);
}

/** Searches the keys again, for the secrets that came to light during the plan too. */
export function hideLateKeys(draft: Draft, all: SecretTexts, missed: SecretTexts): void {
  if (!all.hasSources) return;
  const { walk, inputs, changes } = draft;
  const isTraced = hasTracedSecrets(draft, all);
  const managed = [...inputs.stored.instances()].filter(({ addr }) => addr.resource.mode === 'managed');
  for (const { addr } of [...managed, ...changes]) {
    const declared = isTraced ? declaredKeys(draft, addr) : [];
    for (const one of [addr, inputs.origins.get(addr.id)?.addr ?? addr]) {
      hideFoundKeys(walk, all, one, declared);
      hideFoundKeys(walk, missed, one, []);
    }
  }
}

/** Those of an address's keys that a `for_each` has given in this plan. */
function declaredKeys(draft: Draft, addr: InstanceAddr): string[] {
  const { steps } = addr.module;
  const reached = steps.filter((_, at) => draft.walk.evaluator.hasReached(moduleAddr(steps.slice(0, at + 1))));
  const own = draft.changeOf(addr)?.after.isPresent ? [addr] : [];
  return [...reached, ...own].flatMap(({ key }) => (typeof key === 'string' ? [key] : []));
}

/** The common words in the `declared` keys do not count. If they are made from a secret, their marks hide them. */
function hideFoundKeys(walk: Walk, search: SecretTexts, addr: InstanceAddr, declared: readonly string[]): void {
  const plain = search.commonIn(Value.tuple(declared.map((key) => Value.string(key))));
  for (const [block, key] of textKeys(addr)) if (search.occursIn(key, plain)) walk.hideKeysOf(block);
}

/** A plan expands no block in a module instance that is gone, and a destroy only the blocks that it refreshes first. */
export async function hideDoomedKeys(draft: Draft, doomed: readonly StoredInstance[]): Promise<void> {
  const keyed = doomed.map(({ addr }) => addr).filter((addr) => textKeys(addr).length > 0);
  const secrets = keyed.length > 0 && draft.storedSecrets();
  if (secrets) for (const block of await secrets.secretKeys(keyed)) draft.walk.hideKeysOf(block);
}

/** A key that is secret at one end of a move is secret at the other. */
export function hideMovedKeys({ walk, inputs }: Draft): void {
  if (walk.secretKeys.size === 0) return;
  for (const [id, origin] of inputs.origins) {
    const keys = [origin, inputs.stored.get(id) ?? origin].flatMap(({ addr }) => textKeys(addr));
    const secrets = keys.filter(([block]) => walk.secretKeys.has(block)).map(([, key]) => key);
    for (const [block, key] of keys) if (secrets.includes(key)) walk.hideKeysOf(block);
  }
}

function textKeys({ module, resource, key }: InstanceAddr): (readonly [block: string, key: string])[] {
  const steps = module.steps.map((step) => [`module.${step.name}`, step.key] as const);
  return [...steps, [resource.id, key] as const].filter(
    (step): step is [string, string] => typeof step[1] === 'string',
  );
}

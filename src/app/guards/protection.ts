// `-protect`, and `protect` in `loam.hcl`. They go by addresses, those before a move too, so they hold even once a block is gone.
import { describeRange, shellQuoted } from '../../base/index.ts';
import { formerAddresses } from '../../core/engine/index.ts';
import { selects, withoutSecretKeys, type InstanceAddr } from '../../model/addrs/index.ts';
import { isReplace, type Plan } from '../../model/plan/index.ts';
import type { Candidate } from '../operation/candidate.ts';
import type { GuardRequest } from '../operation/plan-request.ts';
import { RootModule } from '../root/root-module.ts';

const MOST_NAMED = 20;

/** Reports what a guard forbids. Gives the addresses that only `-allow-destroy` lets go. */
export function checkProtected(
  { root: { settings, sink }, config }: Pick<Candidate, 'root' | 'config'>,
  plan: Plan,
  request: GuardRequest,
  isSaved: boolean,
): string[] {
  const lost = plan.changes.filter(
    ({ addr, action }) => addr.resource.mode === 'managed' && (action === 'delete' || isReplace(action)),
  );
  const carried = new Set(plan.allowedDeletions);
  // A committed protection must not end because somebody renamed the object.
  const formerOf =
    lost.length > 0 && settings.rails.some(({ protect }) => protect) ? formerAddresses(config) : undefined;
  const guards = [
    // Whoever applies a saved plan with -protect guards against its author too.
    ...(request.protect ?? []).map((pattern) => ({
      pattern,
      name: `-protect=${pattern.id}`,
      trustsPlan: !isSaved,
      formerOf: undefined,
    })),
    ...settings.rails
      .filter(({ protect }) => protect)
      .map(({ pattern, range }) => ({
        pattern,
        name: `The protection of ${pattern.id} at ${describeRange(range)}`,
        trustsPlan: true,
        formerOf,
      })),
  ];
  const allowed = new Set<string>();
  for (const { pattern, name, trustsPlan, formerOf } of guards) {
    const refused = lost.filter((change) => {
      const { addr, previousAddr = addr } = change;
      const known = [addr, previousAddr].flatMap((one) => [one, ...(formerOf?.(one) ?? [])]);
      if (!known.some((one) => selects(pattern, one))) return false;
      const isNamed = request.allowDestroy?.some(({ root, target }) => root === undefined && selects(target, addr));
      const isAllowed = isNamed || (trustsPlan && carried.has(addr.id));
      if (isAllowed) allowed.add(addr.id);
      return !isAllowed;
    });
    if (refused.length === 0) continue;
    const lines = refused.map(
      ({ addr, action, deposed }) =>
        `  - ${action === 'delete' ? 'destroy' : 'replace'} ${addr.id}${deposed ? ` (deposed object ${deposed})` : ''}`,
    );
    if (lines.length > MOST_NAMED) lines.push(`  and ${lines.splice(MOST_NAMED).length} more`);
    const example = `${request.rootName ? `${request.rootName}:` : ''}${refused[0]!.addr.id}`;
    const detail = `${name} forbids this plan, which would:\n${lines.join('\n')}\n\nTo find the cause, run "loam why ADDRESS". If the change is meant, name each such object, as in: -allow-destroy=${shellQuoted(example)}`;
    sink.error('Protected object would be destroyed', withoutSecretKeys(detail, plan.secretKeys));
  }
  return [...allowed];
}

/** Once the `moved` block is deleted, only the new address counts. */
export function warnOfLostProtection({ settings, sink }: RootModule, { changes, secretKeys }: Plan): void {
  const rails = settings.rails.filter(({ protect }) => protect);
  const railOf = (addr: InstanceAddr) => rails.find(({ pattern }) => selects(pattern, addr));
  for (const { addr, previousAddr, after } of changes) {
    const rail = previousAddr && !after.isNull && !railOf(addr) && railOf(previousAddr);
    if (!rail) continue;
    const detail = `${previousAddr.id} moves to ${addr.id}, which no protection matches. It stays protected only while a moved block says so. Change this pattern so that it does.`;
    sink.warn('Moved object loses its protection', withoutSecretKeys(detail, secretKeys), rail.range);
  }
}

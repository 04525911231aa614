import { compareInstances, type InstanceAddr } from '../../../model/addrs/index.ts';
import { compareText, type CheckResult, type Diagnostics } from '../../../base/index.ts';
import type { ActionInvocation, OutputChange, Plan, ResourceChange } from '../../../model/plan/index.ts';
import { sameInstance, type StoredInstance } from '../../../model/state/index.ts';
import { schedule } from '../apply/schedule.ts';
import { noteFormerSecrets } from '../former-secrets.ts';
import { SecretSearch } from '../secret-search.ts';
import { checkNoTriggerIsLost, holdBackMoves, listDeferrals } from './deferral.ts';
import type { Draft } from './draft.ts';
import { knownOutputs, planOutputs } from './outputs.ts';
import { checkPatternsMatch } from './patterns.ts';
import { relevantAttributes } from './relevant.ts';
import { plannedVariables } from './variables.ts';
import { hasTracedSecrets, hideFormerSecrets, hideMissedSecrets, missedSecrets } from './found-secrets.ts';
import { hideLateKeys, hideMovedKeys } from './hide-keys.ts';
import { hideDestroyed, hideOldValues } from './hide-values.ts';

/** Orders what the walk found, checks it as a whole, and makes the plan of it. */
export async function conclude(draft: Draft): Promise<Plan> {
  const { walk, options, inputs, prior } = draft;
  const { sink, context, graph } = walk;
  if (context.stop.aborted) sink.error('Operation cancelled', 'The plan was interrupted, so it is incomplete.');
  const secrets = new SecretSearch(prior, context.schemas, draft.changes);
  const former = secrets.include(draft.search);
  const missed = missedSecrets(draft, secrets);
  const traced = await hideDestroyed(draft, planOutputs(draft));
  const outputs = hideMissedSecrets(draft, missed, hideFormerSecrets(draft, former, traced));
  hideOldValues(draft);
  hideLateKeys(draft, secrets, missed);
  hideMovedKeys(draft);
  noteFormerSecrets(inputs.stored, prior);
  const changes = draft.changes.sort(compareChanges);
  const drift = options.mode === 'destroy' ? [] : draft.drift.sort(compareChanges);
  await checkWhole(draft);
  const needsRelevance = !context.stop.aborted && (drift.length > 0 || !options.isOnlyShown);

  return {
    mode: options.mode,
    timestamp: options.timestamp,
    ...plannedVariables(graph.root.module, options.variables),
    targets: options.invoke ?? options.targets,
    excludes: options.excludes,
    changes,
    drift,
    outputs,
    knownOutputs: options.mode === 'normal' ? knownOutputs(draft) : undefined,
    invocations: draft.invocations.sort(compareInvocations),
    deferred: listDeferrals(draft),
    owedReplacements: draft.deferred.length > 0 ? owedReplacements(draft) : [],
    secretKeys: [...walk.secretKeys].sort(compareText),
    hasTracedSecrets: hasTracedSecrets(draft, secrets),
    relevantAttributes: needsRelevance ? relevantAttributes(draft, outputs) : [],
    checks: options.mode === 'destroy' ? walk.checkResults().map(undecided) : walk.checkResults(),
    priorState: prior,
    applyable: hasWork(draft, outputs) && !sink.hasErrors,
    complete: !sink.hasErrors && !inputs.selection.isPartial && draft.deferred.length === 0,
    errored: sink.hasErrors,
  };
}

async function checkWhole(draft: Draft): Promise<void> {
  const {
    walk: { sink, graph, context },
    options,
    changes,
    prior,
  } = draft;
  warnOfForgetting(changes, sink);
  if (!sink.hasErrors) await checkPatternsMatch(draft);
  if (!sink.hasErrors && options.isSaved) checkNoTriggerIsLost(draft);
  if (!sink.hasErrors) holdBackMoves(draft);
  if (!sink.hasErrors)
    schedule({ changes, priorState: prior, invocations: draft.invocations }, graph, sink, context.rails);
}

function owedReplacements(draft: Draft): InstanceAddr[] {
  return draft.inputs.stored
    .sorted()
    .map(({ addr }) => addr)
    .filter(
      (addr) =>
        addr.resource.mode === 'managed' &&
        draft.isReplaceRequested(addr) &&
        !draft.changeOf(addr) &&
        !draft.isSettled(addr),
    );
}

function hasWork(draft: Draft, outputs: readonly OutputChange[]): boolean {
  const { options, changes, drift } = draft;
  const hasResourceWork =
    options.mode === 'refresh-only'
      ? drift.some(({ action }) => action !== 'no-op') || hasQuietChanges(draft)
      : changes.some(isWork);
  // A refresh cannot settle an output that waits for an object to be made.
  const isOutputWork = ({ action, after }: OutputChange): boolean =>
    action !== 'no-op' && (options.mode !== 'refresh-only' || after.isWhollyKnown);
  return hasResourceWork || draft.invocations.length > 0 || outputs.some(isOutputWork);
}

/** Nothing that a destroy leaves behind has passed or failed a check. */
function undecided(check: CheckResult): CheckResult {
  return { ...check, status: 'unknown', objects: [] };
}

/** Terraform counts a data source's new result, and a new `lifecycle` setting, as changes of a refresh. */
function hasQuietChanges({ prior, inputs: { stored } }: Draft): boolean {
  const differs = (instance: StoredInstance): boolean => {
    const before = stored.get(instance.addr.id);
    if (instance.addr.resource.mode === 'data') return !sameInstance(instance, before);
    const [was, is] = [before?.current, instance.current];
    return was?.createBeforeDestroy !== is?.createBeforeDestroy || !was?.skipDestroy !== !is?.skipDestroy;
  };
  return prior.size !== stored.size || [...prior.instances()].some(differs);
}

function isWork({ action, previousAddr, importing }: ResourceChange): boolean {
  return action !== 'no-op' || previousAddr !== undefined || importing !== undefined;
}

function compareChanges(a: ResourceChange, b: ResourceChange): number {
  return compareInstances(a.addr, b.addr) || compareText(a.deposed ?? '', b.deposed ?? '');
}

/** In the order that one resource's actions run. */
function compareInvocations(
  { trigger: a, addr: first, caller: one }: ActionInvocation,
  { trigger: b, addr: second, caller: other }: ActionInvocation,
): number {
  if (!a || !b) return compareInstances(first, second) || compareInstances(one ?? first, other ?? second);
  return (
    compareInstances(a.resource, b.resource) ||
    compareText(b.event, a.event) ||
    a.blockIndex - b.blockIndex ||
    a.listIndex - b.listIndex
  );
}

function warnOfForgetting(changes: readonly ResourceChange[], sink: Diagnostics): void {
  const forgotten = changes.filter(({ action }) => action.includes('forget')).map(({ addr }) => ` - ${addr.id}`);
  if (forgotten.length === 0) return;
  const detail = `These objects will leave the state but go on existing:\n${forgotten.join('\n')}\n\nTo manage them again later, import them.`;
  sink.warn('Some objects will no longer be managed by Terraform', detail);
}

// One round of applies, from the gate to the last root module.
import { plural, Failure } from '../../base/index.ts';
import { targetInstance } from '../../model/addrs/index.ts';
import type { PlanMode } from '../../model/plan/index.ts';
import type { RemoteStateReader } from '../../model/provider/index.ts';
import { parseAddress } from '../addresses.ts';
import { type ApplyCommand, reportApplied } from '../apply.ts';
import { diagnosticOf } from '../errors.ts';
import { applyPlan } from '../operation/apply-plan.ts';
import { passGateTogether, type ApprovedPlan } from '../operation/gate.ts';
import { withOperationOn } from '../operation/operation.ts';
import { type Member, wavesOf } from './graph.ts';
import { HeldStates } from './held-states.ts';
import type { MemberPlan, Outcome } from './planning.ts';
import { checkReads, pendingReads, storedReads } from './reads.ts';
import { Scheduler, circleOf } from './scheduler.ts';
import type { SelectedRoots } from './selection.ts';

export interface ApplyRound {
  readonly roots: Pick<SelectedRoots, 'outer' | 'graph' | 'slots'>;
  readonly plans: ReadonlyMap<Member, MemberPlan>;
  readonly held: HeldStates;
  readonly command: ApplyCommand;
}

/** Undefined if the plans did not pass the gate, and then nothing has changed. */
export async function applyRound(round: ApplyRound): Promise<Map<Member, Outcome> | undefined> {
  const { roots, plans, command } = round;
  const candidates = [...plans.values()];
  const mode = candidates[0]?.plan.mode ?? command.mode;
  const members = inApplyOrder([...plans.keys()], mode);
  const count = candidates.filter(({ plan }) => plan.applyable).length;
  const approved = await passGateTogether(roots.outer, candidates, command, ` in ${plural(count, 'root module')}`);
  if (!approved) return undefined;
  // A review takes time, in which somebody may change a state that this run reads and does not lock.
  if (!command.autoApprove || candidates.some(({ saved }) => saved)) {
    for (const planned of candidates) await checkStoredReads(planned);
    if (candidates.some(({ root }) => root.sink.hasErrors)) return undefined;
  }
  roots.outer.session.notify({ type: 'applying' });

  const approvedPlans = new Map([...plans.keys()].map((member, index) => [member, approved[index]!]));
  const earlier = (member: Member): Member[] =>
    mode === 'destroy'
      ? members.filter(({ upstreams }) => upstreams.has(member))
      : [...member.upstreams].filter((one) => plans.has(one));
  const scheduler: Scheduler<Outcome> = new Scheduler(async (member) => {
    const { root, plan } = plans.get(member)!;
    const outcome = await applyMember(round, scheduler, member, approvedPlans.get(member)!, earlier(member)).catch(
      (error: unknown): Outcome => {
        root.sink.add(diagnosticOf(error, root));
        return { status: 'failed' };
      },
    );
    if (outcome.status === 'failed') root.log('Failed. The errors follow when the others have ended.');
    if (outcome.status !== 'applied' || plan.deferred.length === 0) await round.held.release(member);
    return outcome;
  });
  return scheduler.runAll(members, roots.slots, earlier);
}

/** Throws if some of them read each other, since none could then go first. */
function inApplyOrder(members: readonly Member[], mode: PlanMode): Member[] {
  const waves = wavesOf(members);
  for (const wave of waves) {
    const circle = wave.filter(({ upstreams }) => wave.some((other) => upstreams.has(other)));
    if (circle.length > 0) throw circleOf(circle);
  }
  return (mode === 'destroy' ? waves.reverse() : waves).flat();
}

async function applyMember(
  { roots, plans, held, command }: ApplyRound,
  scheduler: Scheduler<Outcome>,
  member: Member,
  plan: ApprovedPlan,
  earlier: readonly Member[],
): Promise<Outcome> {
  const planned = plans.get(member)!;
  const { root, config, variables, saved } = planned;
  const hasSucceeded = async (other: Member): Promise<boolean> =>
    ['applied', 'unchanged'].includes((await scheduler.need(member, other)).status);
  for (const other of earlier)
    if (!(await hasSucceeded(other))) return { status: 'skipped', reason: `${other.name} was not applied` };
  if (root.session.trapInterrupts().stop.aborted) return { status: 'skipped', reason: 'the run was interrupted' };

  await checkStoredReads(planned);
  await checkReads(root, config, pendingReads(plan));
  if (root.sink.hasErrors) return { status: 'failed' };

  // A read whose arguments were unknown in the plan shows only now which state it needs.
  const readRemoteState: RemoteStateReader = async (request) => {
    const blockId = targetInstance(parseAddress(request.address!, 'Invalid address'))!.blockId;
    const upstream = plan.mode === 'normal' ? await roots.graph.link(member, blockId, request) : undefined;
    if (upstream && plans.has(upstream) && !(await hasSucceeded(upstream)))
      throw new Failure('Upstream state has changed', `This reads ${upstream.name}, which was not applied.`);
    return roots.graph.reader(root, config)(request);
  };
  const request = { ...command, config, saved, readRemoteState, onlySchemas: !plan.applyable };
  const isDone = await withOperationOn(root, held.get(member), request, async (operation) => {
    const outputs = await applyPlan(operation, plan, variables);
    if (!outputs) return false;
    if (plan.applyable && plan.deferred.length === 0) reportApplied(operation, plan, outputs);
    return true;
  });
  return { status: !isDone ? 'failed' : plan.applyable ? 'applied' : 'unchanged' };
}

async function checkStoredReads({ root, config, plan }: MemberPlan): Promise<void> {
  if (plan.mode === 'normal' && plan.applyable) await checkReads(root, config, storedReads(plan.priorState));
}

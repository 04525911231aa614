import { plural, Failure } from '../../base/index.ts';
import type { ResourceChange, PlanMode } from '../../model/plan/index.ts';
import type { ApplyCommand } from '../apply.ts';
import { diagnosticOf } from '../errors.ts';
import { DEFAULT_ROOT_PARALLELISM } from '../operation/engine.ts';
import { withOperationOn } from '../operation/operation.ts';
import { checkProgress, warnOfDeferred } from '../operation/rounds.ts';
import { type PlanFile, decodePlanFile, savedConfig } from '../operation/saved-plans.ts';
import { remoteRunner } from '../remote/entry.ts';
import { RootModule } from '../root/root-module.ts';
import { applyTimeVariables } from '../root/variables.ts';
import { listed } from '../state/listing.ts';
import { applyRound } from './applying.ts';
import { type Member, loadRootGraph } from './graph.ts';
import { HeldStates, type LockTarget } from './held-states.ts';
import { selectForRun, warnOfOtherReaders, isWhole, tellOutsideReads } from './plan-roots.ts';
import { type Outcome, loadMemberConfig, planRound, reportsOf, type MemberPlan } from './planning.ts';
import { readBundle } from './saved-roots.ts';
import { type RootSelection, type SelectedRoots, sharingSchemas } from './selection.ts';
import { openUnit, unitNamed } from './units.ts';

/** Plans the root modules as one change, asks once, and applies them in order. Gives whether all went well. */
export async function applyRoots(here: RootModule, selection: RootSelection, command: ApplyCommand): Promise<boolean> {
  const roots = await selectForRun(here, selection, command);
  if (command.mode === 'destroy') await warnOfOtherReaders(roots, selection);
  const held = new HeldStates();
  const finished = new Map<Member, Outcome>();
  try {
    const requests = await lockRequests(roots, command);
    if (!requests || !(await held.lockAll(requests))) return false;
    const isDone = await applyInRounds(roots, command, held, finished);
    return isDone && [...finished.values()].every(({ status }) => status !== 'failed' && status !== 'skipped');
  } finally {
    await held.releaseAll();
    if (finished.size > 0) tellOutcomes(roots.outer, roots.members, finished, command.mode);
  }
}

/** Undefined after an error. A workspace that runs remotely is not locked, since nothing is applied to it here. */
async function lockRequests(
  { outer, members }: SelectedRoots,
  { mode }: ApplyCommand,
): Promise<LockTarget[] | undefined> {
  const requests = [];
  for (const member of members) {
    const root = openUnit(outer, member);
    try {
      const config = await loadMemberConfig(root, member, mode === 'destroy');
      if (config && !(await remoteRunner(root, config))) requests.push({ member, root, request: { config } });
    } catch (error) {
      root.sink.add(diagnosticOf(error, root));
    }
  }
  return outer.sink.hasErrors ? undefined : requests;
}

/** One round, unless something has to wait for another. Each is shown and approved on its own. */
async function applyInRounds(
  roots: SelectedRoots,
  command: ApplyCommand,
  held: HeldStates,
  finished: Map<Member, Outcome>,
): Promise<boolean> {
  const { outer } = roots;
  const progress = new Map(
    roots.members.map((member) => [
      member,
      { seen: new Set<string>(), earlier: undefined as ResourceChange[] | undefined },
    ]),
  );
  for (let members = roots.members; ;) {
    const outcomes = await planRound({
      roots,
      members,
      finished,
      request: (member) => ({ ...command, isOnlyShown: true, earlier: progress.get(member)!.earlier }),
      withAccess: (member, _root, _config, use) => use(held.get(member)),
    });
    outer.session.notify({ type: 'roots-planned', roots: reportsOf(outcomes, command.mode) });
    if (!isWhole(roots, outcomes)) return false;
    if (members === roots.members) tellOutsideReads(roots);
    const plans = new Map(
      [...outcomes].flatMap(([member, { planned }]) => (planned ? [[member, planned] as const] : [])),
    );
    for (const [member, { plan, sources }] of plans) checkProgress(plan, progress.get(member)!.seen, sources.size > 0);
    const applied = await applyRound({ roots, plans, held, command });
    if (!applied) return false;

    for (const [member, outcome] of new Map([...outcomes, ...applied])) {
      const plan = plans.get(member)?.plan;
      const own = progress.get(member)!;
      if (outcome.status === 'applied' && plan?.deferred.length)
        own.earlier = [...(own.earlier ?? []), ...plan.changes];
      else if (outcome.status !== 'waiting') finished.set(member, outcome);
    }
    members = members.filter((member) => !finished.has(member));
    if (members.length === 0) return true;
    if (outer.session.trapInterrupts().stop.aborted) return false;
    outer.log(`\nPlanning again, for the ${plural(members.length, 'root module')} that had to wait.`);
  }
}

/** Carries out exactly the plans of a saved recursive plan. Every one is checked before the first change. */
export async function applyBundle(
  here: RootModule,
  file: PlanFile,
  command: ApplyCommand & Pick<RootSelection, 'rootParallelism'>,
): Promise<boolean> {
  const outer = sharingSchemas(here);
  if (command.allowDestroy?.length)
    throw new Failure(
      'Conflicting options',
      'A saved plan of many root modules takes no -allow-destroy. Plan again with it.',
    );
  const { roots: bundle, errored } = readBundle(file);
  if (errored)
    throw new Failure(
      'Cannot apply incomplete plan',
      `Planning failed when ${file.name} was made. To see why, run: loam show -summary ${file.name}`,
    );
  const graph = await loadRootGraph(
    outer,
    bundle.map(({ name, path }) => unitNamed(outer, name, path)),
  );
  const byName = new Map(graph.members.map((member) => [member.name, member]));
  const loaded = [];
  for (const { name, dependsOn, bytes, sources } of bundle) {
    const member = byName.get(name)!;
    // The files may have changed since, and the order is that of the plan.
    member.upstreams.clear();
    for (const upstream of dependsOn.flatMap((one) => byName.get(one) ?? [])) member.upstreams.add(upstream);
    if (!bytes) continue;
    const root = openUnit(outer, member);
    const saved = await decodePlanFile(root, { name: file.name, bytes });
    graph.noteSecrets(member, saved.plan);
    const config = await savedConfig(root, saved, root.sink);
    const variables = applyTimeVariables(root, config.module, saved.plan);
    loaded.push({
      member,
      root,
      saved,
      config,
      variables,
      sources,
      request: { config, saved: saved.backend, workspace: saved.workspace },
    });
  }
  const held = new HeldStates();
  let outcomes: Map<Member, Outcome> | undefined;
  try {
    if (outer.sink.hasErrors || !(await held.lockAll(loaded))) return false;
    const plans = new Map<Member, MemberPlan>();
    for (const { member, ...own } of loaded) {
      const { root, config, saved } = own;
      await withOperationOn(
        root,
        held.get(member),
        { config, saved, onlySchemas: true },
        async ({ stored, installed, workspace, context }) =>
          plans.set(member, { ...own, stored, installed, workspace, plan: saved.plan, schemas: context.schemas }),
      );
    }
    const roots = { outer, graph, slots: command.rootParallelism ?? DEFAULT_ROOT_PARALLELISM };
    outcomes = outer.sink.hasErrors ? undefined : await applyRound({ roots, plans, held, command });
  } finally {
    await held.releaseAll();
  }
  if (!outcomes) return false;
  for (const { root, saved } of loaded) warnOfDeferred(saved.plan, root.sink);
  for (const { name, bytes, reason } of bundle)
    if (!bytes) outcomes.set(byName.get(name)!, { status: 'waiting', reason });
  const waiting = bundle.flatMap(({ name, bytes }) => (bytes ? [] : name));
  if (waiting.length > 0) {
    const detail = `A saved plan runs one round, and these had to wait. Plan and apply again:\n${listed(waiting)}`;
    outer.sink.warn('Some changes are still deferred', detail);
  }
  tellOutcomes(outer, graph.members, outcomes, loaded[0]?.saved.plan.mode ?? 'normal');
  return [...outcomes.values()].every(({ status }) => status !== 'failed' && status !== 'skipped');
}

function tellOutcomes(
  outer: RootModule,
  members: readonly Member[],
  outcomes: ReadonlyMap<Member, Outcome>,
  mode: PlanMode,
): void {
  const unfinished: Outcome = { status: 'skipped', reason: 'the run ended before its last round' };
  const all = new Map(members.map((member) => [member, outcomes.get(member) ?? unfinished]));
  outer.session.notify({ type: 'roots-applied', roots: reportsOf(all, mode) });
}

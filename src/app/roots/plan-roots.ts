import { Failure, shellQuoted } from '../../base/index.ts';
import { encodePlanBundle, type BundledRoot } from '../../model/plan/index.ts';
import { writeMoves } from '../moves/write.ts';
import { diagnosticsToSave } from '../operation/saved-diagnostics.ts';
import type { PlanCommand } from '../plan.ts';
import { RootModule } from '../root/root-module.ts';
import { withState } from '../state/access.ts';
import { listed } from '../state/listing.ts';
import { wavesOf, type Member, upstreamNames, loadRootGraph } from './graph.ts';
import { planRound, reportsOf, type Outcome } from './planning.ts';
import { type RootSelection, type SelectedRoots, selectRoots, checkSharedVariables, tellLeftOut } from './selection.ts';
import { findUnits } from './units.ts';

export interface RootsPlanned {
  readonly hasChanges: boolean;
}

/** Plans the root modules as one change, and locks each only while it is planned. Undefined if any plan failed. */
export async function planRoots(
  here: RootModule,
  selection: RootSelection,
  command: PlanCommand,
): Promise<RootsPlanned | undefined> {
  const { save } = command;
  const roots = await selectForRun(here, selection, command);
  const outcomes = await planRound({
    roots,
    members: roots.members,
    finished: new Map(),
    request: () => ({ ...command, isOnlyShown: !save, isSaved: save !== undefined }),
    withAccess: (_, root, config, use) => withState(root, { config, lockFor: 'OperationTypePlan' }, use),
  });
  here.session.notify({ type: 'roots-planned', roots: reportsOf(outcomes, command.mode) });
  const planned = [...outcomes.values()].flatMap((outcome) => outcome.planned ?? []);
  if (command.writeMoves) writeMoves(here, planned);
  const errored = !isWhole(roots, outcomes);
  if (!errored) tellOutsideReads(roots);
  if (!errored && command.mode === 'destroy') await warnOfOtherReaders(roots, selection);
  // As with one root module, a plan that failed is saved too: its review says so, and no older file passes for it.
  save?.(
    encodePlanBundle({
      roots: wavesOf(roots.members)
        .flat()
        .map((member) => bundled(member, outcomes.get(member)!)),
      diagnostics: diagnosticsToSave(
        roots.outer.sink.list.filter(({ rootModule }) => rootModule === undefined),
        { env: roots.outer.env },
      ),
      errored,
    }),
  );
  if (errored) return undefined;
  const hasWork = ({ status, planned }: Outcome): boolean =>
    status === 'waiting' || Boolean(planned?.plan.applyable || planned?.plan.deferred.length);
  return { hasChanges: [...outcomes.values()].some(hasWork) };
}

export async function selectForRun(
  here: RootModule,
  selection: RootSelection,
  command: PlanCommand,
): Promise<SelectedRoots> {
  refuseOneRootOptions(here, command);
  const roots = await selectRoots(here, selection);
  checkAllowances(command, roots.members);
  checkSharedVariables(roots);
  tellLeftOut(roots);
  return roots;
}

/** One address is often in every environment, and allowing its deletion in one must not allow it in the others. */
function checkAllowances({ allowDestroy = [] }: PlanCommand, members: readonly Member[]): void {
  const names = members.map(({ name }) => name);
  const stray = allowDestroy.find(({ root }) => root === undefined || !names.includes(root));
  if (!stray) return;
  const detail = `With -recursive, -allow-destroy names one of the root modules too, as in: -allow-destroy=${shellQuoted(`${names[0]}:${stray.target.id}`)}`;
  throw new Failure('Invalid address', detail);
}

/** A read that was meant for another root module here, and misses it, would give stale values in silence. */
export function tellOutsideReads({ outer, members }: SelectedRoots): void {
  const lines = members.flatMap(({ name, outsideReads }) => Array.from(outsideReads, (id) => `${name}: ${id}`));
  if (lines.length > 0)
    outer.notice(`These read states that are outside this run, so they get the stored outputs:\n${listed(lines)}`);
}

/** False if any plan failed, or the run was interrupted. */
export function isWhole({ outer }: SelectedRoots, outcomes: ReadonlyMap<Member, Outcome>): boolean {
  if ([...outcomes.values()].some(({ status }) => status === 'failed')) return false;
  if (!outer.session.trapInterrupts().stop.aborted) return true;
  outer.sink.error('Operation cancelled', 'The plan was interrupted, so it is incomplete.');
  return false;
}

function bundled(member: Member, { status, planned, reason, unsaved }: Outcome): BundledRoot {
  const { name, path } = member;
  return {
    name,
    path,
    dependsOn: upstreamNames(member),
    sources: planned?.sources ?? new Map(),
    bytes: planned?.bytes,
    reason: status === 'failed' ? 'it failed' : reason,
    diagnostics: unsaved?.() ?? [],
  };
}

function refuseOneRootOptions({ options: { stateFiles } }: RootModule, command: PlanCommand): void {
  const isUsed = {
    '-target': command.targets.length,
    '-exclude': command.excludes.length,
    '-replace': command.replace.length,
    '-invoke': command.invoke,
    '-generate-config-out': command.generateConfigOut,
    '-profile': command.profile,
    '-state': stateFiles?.state,
    '-state-out': stateFiles?.stateOut,
    '-backup': stateFiles?.backup,
  };
  const option = Object.entries(isUsed).find(([, value]) => value)?.[0];
  if (option)
    throw new Failure(
      'Conflicting options',
      `${option} is about one root module, so it does not go with -recursive. Use it in that folder, with -chdir=DIR.`,
    );
}

/** Those under the current folder that are not destroyed along with what they read. */
export async function warnOfOtherReaders(
  { outer, graph, members }: SelectedRoots,
  { folders }: RootSelection,
): Promise<void> {
  const all = folders.length === 0 ? graph : await loadRootGraph(outer, findUnits(outer, []).units);
  const going = new Set(members.map(({ name }) => name));
  const lines = all.members.flatMap((reader) => {
    const lost = going.has(reader.name) ? [] : upstreamNames(reader).filter((name) => going.has(name));
    return lost.length > 0 ? `${reader.name} reads ${lost.join(', ')}` : [];
  });
  if (lines.length > 0)
    outer.sink.warn(
      'Other root modules depend on these',
      `These are not part of this run, and would lose what they read:\n${listed(lines)}`,
    );
}

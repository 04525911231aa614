import { plural } from '../base/index.ts';
import { countChanges, type Plan, type ResourceChange } from '../model/plan/index.ts';
import type { StoredOutput } from '../model/state/index.ts';
import { makeGuardedPlan } from './guards/guard.ts';
import { applyPlan } from './operation/apply-plan.ts';
import type { Candidate } from './operation/candidate.ts';
import { passGate, checkWorkspace } from './operation/gate.ts';
import { type RunOptions, loadForOperation, withOperation, type Operation } from './operation/operation.ts';
import type { PlanRequest } from './operation/plan-request.ts';
import { warnOfDeferred, checkProgress } from './operation/rounds.ts';
import { type PlanFile, decodePlanFile, savedConfig } from './operation/saved-plans.ts';
import { remoteRunner, savedRunner } from './remote/entry.ts';
import { bookmarkIn } from './remote/run-bookmark.ts';
import { RootModule } from './root/root-module.ts';
import { applyTimeVariables, rootVariables } from './root/variables.ts';

export interface ApplyCommand extends PlanRequest, RunOptions {
  readonly autoApprove?: boolean | undefined;
  /** Lets a destroy succeed in a project of OpenTofu's, although it left objects in place. */
  readonly suppressForgetErrors?: boolean | undefined;
}

type Outputs = ReadonlyMap<string, StoredOutput>;

export interface Applied {
  /** As they were stored, under the lock. Absent after a remote run. */
  readonly outputs?: Outputs | undefined;
}

/** Plans, asks for approval, and applies. Undefined if it failed or was declined. */
export async function apply(root: RootModule, command: ApplyCommand): Promise<Applied | undefined> {
  const config = await loadForOperation(root, command.mode === 'destroy');
  if (!config) return undefined;
  const remote = await remoteRunner(root, config);
  if (remote) return remote.apply(command, command.autoApprove === true);
  return withOperation(root, { ...command, config, lockFor: 'OperationTypeApply' }, (operation) =>
    applyInRounds(operation, command),
  );
}

/** Carries out exactly that plan. Of the command, only the mode and the guards are held against it. */
export async function applySaved(
  root: RootModule,
  file: PlanFile,
  command: ApplyCommand,
): Promise<Applied | undefined> {
  const bookmark = bookmarkIn(file.bytes);
  if (bookmark) return (await savedRunner(root, bookmark)).applySaved(bookmark, command);
  const saved = await decodePlanFile(root, file);
  // Before the gate too, so that the other workspace is not even locked.
  checkWorkspace(root, saved);
  const config = await savedConfig(root, saved, root.sink);
  const variables = applyTimeVariables(root, config.module, saved.plan);
  if (root.sink.hasErrors) return undefined;
  return withOperation(root, { ...command, config, lockFor: 'OperationTypeApply', saved }, async (operation) => {
    const plan = await passGate({ ...candidateOf(operation, saved.plan, variables), saved }, command);
    if (!plan) return undefined;
    root.session.notify({ type: 'planned', plan, schemas: operation.context.schemas, isSaved: true });
    const outputs = await applyPlan(operation, plan, variables);
    if (!outputs) return undefined;
    warnOfDeferred(plan, root.sink);
    return finish(operation, plan, outputs, command);
  });
}

/** Brings the state up to date with the real objects, without asking. */
export async function refresh(root: RootModule, command: PlanRequest & RunOptions): Promise<Applied | undefined> {
  const request = { ...command, mode: 'refresh-only', isRefreshCommand: true, autoApprove: true } as const;
  const config = await loadForOperation(root, true);
  if (!config) return undefined;
  const remote = await remoteRunner(root, config);
  if (remote) return remote.apply(request, true);
  return withOperation(root, { ...request, config, lockFor: 'OperationTypeRefresh' }, async (operation) => {
    if (!operation.stored.file?.state.size)
      root.sink.warn('Empty or non-existent state', 'The state tracks no objects, so there is nothing to refresh.');
    const variables = await rootVariables(root, config.module, 'ask');
    const made = await makeGuardedPlan(operation, request, variables);
    const plan = made && (await passGate(candidateOf(operation, made, variables), request));
    const outputs = plan && (await applyPlan(operation, plan, variables));
    if (!outputs) return undefined;
    root.session.notify({ type: 'outputs', outputs });
    return { outputs };
  });
}

/** One round, unless `-converge` leaves something for later. Each is shown and approved on its own. */
async function applyInRounds(operation: Operation, command: ApplyCommand): Promise<Applied | undefined> {
  const { root, config, context } = operation;
  const variables = await rootVariables(root, config.module, 'ask');
  const seen = new Set<string>();
  for (let earlier: readonly ResourceChange[] | undefined; ;) {
    const made = await makeGuardedPlan(operation, { ...command, earlier, isOnlyShown: true }, variables);
    if (!made) return undefined;
    root.session.notify({ type: 'planned', plan: made, schemas: context.schemas });
    if (!made.errored) checkProgress(made, seen);
    const plan = await passGate(candidateOf(operation, made, variables), command);
    const outputs = plan && (await applyPlan(operation, plan, variables));
    if (!plan || !outputs) return undefined;
    if (plan.deferred.length === 0) return finish(operation, plan, outputs, command);
    root.log(`\nPlanning again, for the ${plural(plan.deferred.length, 'block')} that had to wait.`);
    earlier = [...(earlier ?? []), ...plan.changes];
  }
}

function finish(
  operation: Operation,
  plan: Plan,
  outputs: Outputs,
  { suppressForgetErrors }: ApplyCommand,
): Applied | undefined {
  reportApplied(operation, plan, outputs);
  const { forget } = countChanges(plan);
  if (plan.mode !== 'destroy' || forget === 0 || operation.context.peer !== 'opentofu' || suppressForgetErrors)
    return { outputs };
  const detail = `The destroy forgot ${plural(forget, 'object')} with destroy = false, which may go on costing money. If that is meant, add -suppress-forget-errors.`;
  return void operation.root.sink.error('Destroy was successful but left behind forgotten instances', detail);
}

function candidateOf(operation: Operation, plan: Plan, variables: Candidate['variables']): Candidate {
  return { ...operation, plan, variables, schemas: operation.context.schemas };
}

export function reportApplied({ root }: Operation, { mode }: Plan, outputs: Outputs): void {
  root.session.notify({ type: 'applied', mode });
  if (mode !== 'destroy') root.session.notify({ type: 'outputs', outputs });
}

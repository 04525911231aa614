import { StateRecorder } from '../../adapters/recovery/index.ts';
import { apply, type EngineContext } from '../../core/engine/index.ts';
import type { InputValue } from '../../core/eval/index.ts';
import { countChanges } from '../../model/plan/index.ts';
import { State } from '../../model/state/index.ts';
import { policiesOf } from '../guards/guard.ts';
import { RootModule } from '../root/root-module.ts';
import { keepUnsaved, removeSpentErrored } from '../state/errored.ts';
import type { ApprovedPlan } from './gate.ts';
import type { Operation } from './operation.ts';

/** A timer that is set much further ahead fires at once. */
const SECONDS_IN_A_DAY = 86_400;

/** Applies a plan and saves the state, also after an error. If all went well, gives the outputs with their hidden marks. */
export async function applyPlan(
  operation: Operation,
  plan: ApprovedPlan,
  variables: ReadonlyMap<string, InputValue>,
): Promise<State['outputs'] | undefined> {
  const { context, root } = operation;
  root.session.notify({ type: 'applying' });
  context.stopwatch?.lap('print and approve');
  const recorder = new StateRecorder(operation, context.sink, askedSnapshotPauseMs(root));
  const policies = policiesOf(plan);
  const admitProvider: EngineContext['admitProvider'] =
    policies && ((...seen) => policies.admitProvider(plan, ...seen));
  let state: State | undefined;
  const { add, change, remove } = countChanges(plan);
  root.session.notify({ type: 'progress-start', phase: 'apply', total: add + change + remove });
  try {
    state = await apply({ ...context, admitProvider }, plan, { variables, recorder });
  } finally {
    root.session.notify({ type: 'progress-end' });
    context.stopwatch?.lap('apply');
    await recorder.finish((unsaved) => keepUnsaved(root, operation, unsaved));
    context.stopwatch?.lap('save state');
  }
  if (!context.sink.hasErrors) removeSpentErrored(root, operation);
  if (state) await policies?.judgeApplied(plan, state);
  return context.sink.hasErrors ? undefined : state?.outputs;
}

function askedSnapshotPauseMs(root: RootModule): number {
  const seconds = root.env.TF_STATE_PERSIST_INTERVAL || '0';
  if (/^\d+$/.test(seconds)) return Math.min(Number(seconds), SECONDS_IN_A_DAY) * 1000;
  root.notice('Warning: TF_STATE_PERSIST_INTERVAL is ignored. It must be a whole number of seconds.');
  return 0;
}

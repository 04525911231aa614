import { nodesOf, resourceDependencies } from '../../eval/index.ts';
import { onlyHidden, unknownAsNull } from '../../../language/values/index.ts';
import { noteFormerSecrets } from '../former-secrets.ts';
import { selectForDestroy } from '../selection.ts';
import type { Run } from './run.ts';
import { outputsToShow } from '../secret-search.ts';

/** What the state gets only once the operations are over. */
export function finishState(run: Run): void {
  const { plan, walk, state } = run;
  storeOutputs(run);
  const checks = plan.mode === 'normal' ? walk.checkResults() : plan.checks;
  state.checks = checks.length > 0 ? checks : undefined;
  if (plan.mode === 'destroy' && !walk.sink.hasErrors) dropDataSources(run);
  noteFormerSecrets(plan.priorState, state);
  state.outputs = outputsToShow(state);
}

function storeOutputs({ plan, walk, state }: Run): void {
  const { graph } = walk;
  const declared = nodesOf(graph, graph.root).outputs;
  for (const { name, action, after } of plan.outputs) {
    const node = declared.get(name);
    const outcome = node && walk.evaluator.root.cells.get(node)?.outcome;
    if (action !== 'delete' && plan.mode === 'normal' && outcome?.status !== 'ok') continue;
    const value = after.isWhollyKnown || !outcome ? unknownAsNull(after) : unknownAsNull(onlyHidden(outcome.value));
    // An output that a refresh cannot work out is kept, as a null.
    if (value.isNull && (plan.mode !== 'refresh-only' || after.isKnown)) state.outputs.delete(name);
    else state.outputs.set(name, { ...state.outputs.get(name), value, sensitive: node!.output.sensitive });
  }
}

function dropDataSources({ plan, walk: { graph }, state }: Run): void {
  // A data source stores no dependencies, so a target does not take those that read it along.
  const isDoomed = selectForDestroy(graph, plan.priorState, plan, resourceDependencies(graph));
  for (const { addr } of [...state.instances()])
    if (addr.resource.mode === 'data' && isDoomed(addr)) state.remove(addr.id);
}

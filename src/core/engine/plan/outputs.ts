import { within } from '../../../model/addrs/index.ts';
import { compareText } from '../../../base/index.ts';
import { nodesOf } from '../../eval/index.ts';
import type { OutputChange } from '../../../model/plan/index.ts';
import type { StoredOutput } from '../../../model/state/index.ts';
import { DYNAMIC, onlyHidden, Value } from '../../../language/values/index.ts';
import { sameValue } from '../objects.ts';
import type { Draft } from './draft.ts';
import { hideLike } from '../hidden.ts';

/** The changes to root outputs, once the walk is over. One that was not reached keeps its stored value. */
export function planOutputs({ walk, inputs, prior, options, search }: Draft): OutputChange[] {
  const { stored, selection } = inputs;
  const declared = nodesOf(walk.graph, walk.graph.root).outputs;
  const isDestroy = options.mode === 'destroy';
  const changes: OutputChange[] = [];

  for (const [name, before] of selection.isPartial ? [] : stored.outputs) {
    if (declared.has(name) && !isDestroy) continue;
    changes.push({
      name,
      action: 'delete',
      before: search.hide(before.value),
      after: Value.NULL,
      sensitive: before.sensitive,
    });
  }
  for (const [name, node] of isDestroy ? [] : declared) {
    const outcome = walk.evaluator.root.cells.get(node)?.outcome;
    if (outcome?.status !== 'ok' || (options.isRefreshCommand && !outcome.value.isWhollyKnown)) continue;
    const after = { value: onlyHidden(outcome.value), sensitive: node.output.sensitive };
    const old = stored.outputs.get(name);
    const before = old && {
      ...old,
      value: hideLike(search.hide(old.value, DYNAMIC, search.commonIn(after.value)), after.value),
    };
    changes.push(outputChange(name, before, after));
    // As in the peers, the prior state already holds each output that is known.
    if (after.value.isWhollyKnown && !after.value.isNull) prior.outputs.set(name, { ...old, ...after });
  }
  return changes.sort((a, b) => compareText(a.name, b.name));
}

export function knownOutputs({ walk: { evaluator } }: Draft): Map<string, Value> {
  const known = new Map<string, Value>();
  for (const { addr, nodes, cells } of [evaluator.root, ...evaluator.childModules()]) {
    for (const [name, node] of nodes.outputs) {
      const outcome = cells.get(node)?.outcome;
      const isSettled = outcome?.status === 'ok' && outcome.value.isWhollyKnown && !node.output.ephemeral;
      if (isSettled) known.set(within(addr.id, `output.${name}`), outcome.value);
    }
  }
  return known;
}

function outputChange(name: string, before: StoredOutput | undefined, after: StoredOutput): OutputChange {
  const isSame = before
    ? sameValue(before.value, after.value) && before.sensitive === after.sensitive
    : after.value.isNull;
  const action = isSame ? 'no-op' : before ? 'update' : 'create';
  return {
    name,
    action,
    before: before?.value ?? Value.NULL,
    after: !before && isSame ? Value.NULL : after.value,
    sensitive: after.sensitive || before?.sensitive === true,
  };
}

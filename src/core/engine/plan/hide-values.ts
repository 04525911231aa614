// What a plan hides in its old values, which no mark from the configuration reaches.
import { groupBy } from '../../../base/index.ts';
import { markedPaths, type Value } from '../../../language/values/index.ts';
import { ROOT_MODULE, type InstanceAddr } from '../../../model/addrs/index.ts';
import type { OutputChange, ResourceChange } from '../../../model/plan/index.ts';
import { nodesOf } from '../../eval/index.ts';
import { hideLike } from '../hidden.ts';
import type { Draft } from './draft.ts';

/** An old value is as secret as the one that takes its place. An instance that goes is like those that stay. */
export function hideOldValues(draft: Draft): void {
  const { hidden, prior } = draft;
  if (hidden.size === 0) return;
  const byBlock = groupBy(hidden.values(), ({ addr }) => addr.blockId);
  const hide = (value: Value, addr: InstanceAddr): Value => {
    const own = hidden.get(addr.id);
    const sibling = own && draft.changeOf(addr)?.after.isNull !== true ? undefined : byBlock.get(addr.blockId)?.[0];
    return [own, sibling].reduce((shown, model) => (model ? hideLike(shown, model.value) : shown), value);
  };
  const hideBefore = (change: ResourceChange): ResourceChange => ({
    ...change,
    before: hide(change.before, change.addr),
  });
  draft.changes.forEach((change, at) => (draft.changes[at] = hideBefore(change)));
  draft.drift.forEach(
    (change, at) => (draft.drift[at] = { ...hideBefore(change), after: hide(change.after, change.addr) }),
  );
  for (const { addr, value } of hidden.values()) {
    const instance = prior.get(addr.id);
    const hiddenPaths = [...(instance?.current?.hiddenPaths ?? []), ...markedPaths(value, 'hidden')];
    if (instance?.current) prior.put({ ...instance, current: { ...instance.current, hiddenPaths } });
  }
}

/**
 * A destroy evaluates no output and few arguments, and no plan those of an object that goes or is gone. So the secrets are
 * followed apart. Gives the outputs, with their marks.
 */
export async function hideDestroyed(draft: Draft, outputs: readonly OutputChange[]): Promise<readonly OutputChange[]> {
  const { walk, options } = draft;
  const going = [...draft.changes, ...draft.drift].filter(({ after }) => after.isNull);
  const secrets = (options.mode === 'destroy' || going.length > 0) && draft.storedSecrets();
  if (!secrets) return outputs;
  for (const { addr, before } of going)
    if (!draft.hidden.has(addr.id)) draft.noteHidden(addr, await secrets.hideObject(addr, before));
  if (options.mode === 'normal') return outputs;
  const declared = nodesOf(walk.graph, walk.graph.root).outputs;
  return Promise.all(
    outputs.map(async (output) => {
      const node = declared.get(output.name);
      return node ? { ...output, before: await secrets.hide(node, ROOT_MODULE, output.before) } : output;
    }),
  );
}

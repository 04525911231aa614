// Terraform stores no note of a remote state's secrets, so after its apply they are known only once that state is read.
import { entryOf } from '../../../base/index.ts';
import type { Value } from '../../../language/values/index.ts';
import { SecretTexts } from '../../../model/provider/index.ts';
import type { StoredInstance } from '../../../model/state/index.ts';
import { hideLike } from '../hidden.ts';
import type { Site } from '../site.ts';
import { storedValue } from '../stored-values.ts';
import type { Draft } from './draft.ts';
import { hideStoredKeys } from './hide-keys.ts';
import { isIndependent } from './pending.ts';

/** An output's stored value is as secret as its new one, and the objects still have it. */
export function addRemoteSecrets(draft: Draft, { node, addr }: Site, object: Value): void {
  const found = new SecretTexts();
  found.add(object);
  found.add(hideLike(storedValue(node, draft.inputs.stored.get(addr.id)?.current), object));
  draft.learn(found);
}

/**
 * Reads the remote states that some objects depended on, before a refresh prints their keys and ids. The configuration
 * may no longer refer to them. Undefined if there is nothing to wait for.
 */
export function learnRemoteSecrets(draft: Draft, instances: readonly StoredInstance[] = []): Promise<void> | undefined {
  // Such a destroy reads no data source.
  if (draft.options.mode === 'destroy' && draft.options.refresh === 'none') return undefined;
  const blocks = new Set<string>();
  for (const { addr, current } of instances) {
    if (addr.resource.mode !== 'managed') continue;
    for (const id of current?.dependencies ?? []) if (id.includes('data.terraform_remote_state.')) blocks.add(id);
  }
  if (blocks.size === 0) return undefined;
  const reads = Array.from(blocks, (id) => entryOf(draft.earlyReads, id, () => readEarly(draft, id)));
  return Promise.all(reads).then(() => hideStoredKeys(draft, instances));
}

async function readEarly(draft: Draft, blockId: string): Promise<void> {
  const { graph, evaluator } = draft.walk;
  const node = graph.resources.get(blockId);
  // Any other may itself be waiting for these objects.
  if (node && draft.inputs.selection.hasNode(node) && isIndependent(draft, node)) await evaluator.run([node]);
}

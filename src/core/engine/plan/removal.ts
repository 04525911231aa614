// Stored objects that are to go: orphans, deposed objects, and everything in a destroy.
import { entryOf } from '../../../base/index.ts';
import type { ActionReason } from '../../../model/plan/index.ts';
import { impliedType } from '../../../model/schema/index.ts';
import type { StoredInstance } from '../../../model/state/index.ts';
import { Value } from '../../../language/values/index.ts';
import type { LiveObject } from '../objects.ts';
import { removedBlockFor } from '../removed.ts';
import { accept } from '../report.ts';
import { selectForDestroy } from '../selection.ts';
import { calmly } from '../retry.ts';
import { about, type Subject } from '../site.ts';
import type { Draft } from './draft.ts';
import { hideDoomedKeys, hideOrphanKeys } from './hide-keys.ts';
import { priorObject } from './prior.ts';
import { mayDestroy } from './protection.ts';
import { learnRemoteSecrets } from './remote-secrets.ts';

/** Plans the stored objects whose block or module instance is gone. An expansion that failed or is unknown leaves them be. */
export async function planUndeclared(draft: Draft): Promise<void> {
  const { graph, evaluator } = draft.walk;
  const { selection } = draft.inputs;
  const search = async (instances: readonly StoredInstance[]): Promise<void> => {
    const { addr } = instances[0]!;
    const hasBlock = graph.resources.has(addr.blockId);
    if (hasBlock && (await evaluator.findModule(addr.module)) !== 'absent') return;
    if (!hasBlock && addr.resource.mode === 'managed') draft.undeclaredBlocks.set(addr.blockId, instances[0]!);
    const reasonFor = ({ addr: { id } }: StoredInstance): ActionReason => {
      if (hasBlock) return 'delete_because_no_module';
      return draft.inputs.origins.has(id) ? 'delete_because_no_move_target' : 'delete_because_no_resource_config';
    };
    await learnRemoteSecrets(draft, instances);
    if (hasBlock) await hideDoomedKeys(draft, instances);
    await Promise.all(instances.map((instance) => planOrphan(draft, instance, reasonFor(instance))));
  };
  for (const all of draft.storedByResource.values()) {
    const instances = all.filter(({ addr }) => selection.hasInstance(addr) || selection.followsItsModule?.(addr));
    if (instances.length > 0)
      entryOf(draft.orphanSearches, instances[0]!.addr.blockId, () => []).push(search(instances));
  }
  await Promise.all([...draft.orphanSearches.values()].flat());
}

/** False if it failed. */
export async function planOrphan(draft: Draft, instance: StoredInstance, reason: ActionReason): Promise<boolean> {
  if (instance.addr.resource.mode === 'data') {
    draft.prior.remove(instance.addr.id);
    return true;
  }
  await hideOrphanKeys(draft, instance.addr);
  // A destroy plans every object itself, once the walk has refreshed the declared ones.
  if (draft.options.mode === 'destroy') return true;
  return planObjects(draft, instance, [undefined, ...instance.deposed.keys()], reason);
}

export function planDeposed(draft: Draft, instance: StoredInstance): Promise<boolean> {
  return planObjects(draft, instance, draft.options.mode === 'destroy' ? [] : [...instance.deposed.keys()], undefined);
}

export async function planDestroy(draft: Draft): Promise<void> {
  const { stored, options, dependenciesOf } = draft.inputs;
  const isDoomed = selectForDestroy(draft.walk.graph, stored, options, dependenciesOf);
  const doomed = [...stored.instances()].filter(({ addr }) => addr.resource.mode === 'managed' && isDoomed(addr));
  await hideDoomedKeys(draft, doomed);
  await Promise.all(
    doomed.map((one) =>
      planObjects(draft, draft.prior.get(one.addr.id) ?? one, [undefined, ...one.deposed.keys()], undefined),
    ),
  );
}

async function planObjects(
  draft: Draft,
  instance: StoredInstance,
  keys: readonly (string | undefined)[],
  reason: ActionReason | undefined,
): Promise<boolean> {
  const { walk } = draft;
  const { addr } = instance;
  const node = walk.graph.resources.get(addr.blockId);
  // The block's provider wins over the stored one, but an instance of a provider is known only from the state.
  const home = {
    provider: node?.provider.addr ?? instance.provider,
    providerKey: node && !node.provider.key ? undefined : instance.providerKey,
  };
  if (keys.length === 0) return true;
  const subject = draft.inputs.heldBack.has(addr.blockId) ? 'deferred' : await walk.subject(addr, home);
  if (subject === 'deferred') {
    const why = draft.inputs.heldBack.has(addr.blockId) ? 'dependant_deferred' : 'provider_config_unknown';
    draft.deferred.push({ address: addr.resourceId, reason: why });
  }
  if (typeof subject !== 'object') return subject === 'deferred';

  const destroys = node ? node.resource.destroy : removedBlockFor(walk.graph.root, addr)?.block.destroy;
  const lifecycleReason =
    node && !destroys && walk.context.peer === 'opentofu' ? 'forgot_because_lifecycle_destroy_in_config' : undefined;
  const plan = async (own: Subject, deposed: string | undefined): Promise<boolean> => {
    const isSpared = destroys === undefined && draft.inputs.stored.object(addr.id, deposed)?.skipDestroy === true;
    const isForgotten = isSpared || destroys === false;
    const isRefreshOnly = draft.options.mode === 'refresh-only';
    // People forget an object because it can no longer be read.
    const refresh = isForgotten && !isRefreshOnly ? 'none' : draft.options.refresh;
    const prior = await priorObject(draft, own, deposed, undefined, refresh);
    if (prior === undefined || prior === 'gone' || isRefreshOnly) return prior !== undefined;
    return planRemoval(draft, own, prior, {
      deposed,
      isForgotten,
      reason: isSpared
        ? 'forgot_because_lifecycle_destroy_in_state'
        : (lifecycleReason ?? (deposed === undefined ? reason : undefined)),
    });
  };
  if (
    (await Promise.all(keys.map((key) => walk.turns.take('refresh', subject, (own) => plan(own, key))))).some(
      (result) => !result,
    )
  )
    return false;
  return draft.changeOf(addr)?.action !== 'delete' || !keys.includes(undefined) || isUnprotected(draft, subject);
}

async function planRemoval(
  draft: Draft,
  subject: Subject,
  prior: LiveObject,
  {
    deposed,
    isForgotten,
    reason,
  }: { deposed: string | undefined; isForgotten: boolean; reason: ActionReason | undefined },
): Promise<boolean> {
  const { addr, home, provider, schema, providerMeta } = subject;
  const { graph, sink } = draft.walk;
  const nothing = Value.null(impliedType(schema.block));
  let data = prior.private;
  if (!isForgotten && graph.schemas.get(home.provider.source)!.capabilities.planDestroy) {
    const request = { type: addr.resource.type, prior: prior.state, proposed: nothing, config: nothing, providerMeta };
    const response = await calmly(subject, () =>
      provider.planResourceChange({ ...request, private: prior.private, identity: prior.identity }),
    );
    if (!accept(response, about(subject, prior.state), sink)) return false;
    data = response.private;
  }
  const action = isForgotten ? 'forget' : 'delete';
  draft.add({
    addr,
    ...home,
    deposed,
    action,
    reason,
    before: prior.state,
    after: nothing,
    beforeIdentity: prior.identity,
    private: data,
  });
  return true;
}

async function isUnprotected(draft: Draft, subject: Subject): Promise<boolean> {
  const { node, addr } = subject;
  const expression = node?.resource.preventDestroy;
  if (!node || !expression) return true;
  const { evaluator } = draft.walk;
  const module = expression.kind === 'literal' ? undefined : await evaluator.findModule(addr.module);
  const isReadable = typeof module === 'object' && (await evaluator.inputs(node, module)) !== 'failed';
  return mayDestroy(draft, subject, isReadable ? module : undefined);
}

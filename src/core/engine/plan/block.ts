import { instanceAddr, within, type InstanceAddr, type InstanceKey } from '../../../model/addrs/index.ts';
import {
  FAILED,
  type Expansion,
  type ModuleInstance,
  type Outcome,
  type Place,
  type ResourceNode,
} from '../../eval/index.ts';
import type { ActionReason } from '../../../model/plan/index.ts';
import { Value } from '../../../language/values/index.ts';
import { asReferenced, eachInstance, unknownObject, type InstanceResult } from '../block-value.ts';
import { openEphemeral } from '../open-ephemeral.ts';
import { storedBlockValue, storedValue } from '../stored-values.ts';
import { planData } from './data.ts';
import type { Draft } from './draft.ts';
import { checkImportKeys } from './imports.ts';
import { planManaged } from './managed.ts';
import { learnRemoteSecrets } from './remote-secrets.ts';
import { planDeposed, planOrphan } from './removal.ts';

/** Plans one block in one module instance: the instances that it declares, and the stored ones that it does not. */
export async function planBlock(draft: Draft, node: ResourceNode, module: ModuleInstance): Promise<Outcome> {
  const { walk, inputs, options } = draft;
  if (
    options.mode === 'destroy' &&
    options.refresh === 'none' &&
    ['managed', 'data'].includes(node.resource.addr.mode)
  ) {
    return { status: 'ok', value: storedBlockValue(node, module, draft.storedByResource) };
  }
  const expanded = await walk.expand(node, module);
  if (!expanded) return FAILED;
  const { expansion } = expanded;
  const address = within(module.addr.id, node.resource.addr.id);
  const isHeldBack = inputs.heldBack.get(node.id) === 'everything';
  if (expanded.isDeferred || isHeldBack) {
    if (options.mode !== 'normal')
      return { status: 'ok', value: storedBlockValue(node, module, draft.storedByResource) };
    const reason = isHeldBack
      ? 'dependant_deferred'
      : expansion.instances
        ? 'deferred_prereq'
        : 'instance_count_unknown';
    // Inside a module whose instances are unknown, the call is listed instead.
    if (!module.isPlaceholder) draft.deferred.push({ address, reason });
    return { status: 'deferred', value: Value.DYNAMIC };
  }
  warnOfKeylessReplace(draft, node, address, expansion);
  if (!checkImportKeys(draft, node, address, expansion)) return FAILED;
  const learning = learnRemoteSecrets(draft, draft.storedByResource.get(address));
  if (learning) await learning;

  const declared = eachInstance(walk, node, module, expansion, (instance) =>
    planInstance(draft, node, { module, instance }),
  );
  const [outcome, areRemovalsPlanned] = await Promise.all([declared, planRemovals(draft, address, expansion)]);
  if (outcome.status === 'deferred') draft.deferred.push({ address, reason: 'provider_config_unknown' });
  if (outcome.status === 'failed' || !areRemovalsPlanned) return FAILED;
  const isOnlyRefreshed =
    options.mode === 'refresh-only' && !options.isRefreshCommand && node.resource.addr.mode === 'managed';
  return isOnlyRefreshed ? { ...outcome, value: existingOnly(draft, module, node, expansion, outcome.value) } : outcome;
}

/** A refresh creates and deletes nothing, so what reads a repeated block sees the instances that have an object. */
function existingOnly(
  { prior, storedByResource }: Draft,
  module: ModuleInstance,
  node: ResourceNode,
  { kind }: Expansion,
  value: Value,
): Value {
  if (kind !== 'count' && kind !== 'for_each') return value;
  const { resourceId } = instanceAddr(module.addr, node.resource.addr, undefined);
  const existing = new Map<InstanceKey, Value>();
  for (const { addr } of storedByResource.get(resourceId) ?? []) {
    const object = prior.get(addr.id)?.current;
    if (!object || typeof addr.key !== (kind === 'count' ? 'number' : 'string')) continue;
    const declared = typeof addr.key === 'number' ? value.items()[addr.key] : value.get(addr.key!);
    existing.set(addr.key, declared ?? asReferenced(node, storedValue(node, object)));
  }
  if (kind === 'for_each')
    return Value.object(Array.from(existing, ([key, object]) => [String(key), object])).withMarks(value.marks);
  const length = [...existing.keys()].reduce<number>((most, key) => Math.max(most, Number(key) + 1), 0);
  return Value.tuple(Array.from({ length }, (_, index) => existing.get(index) ?? unknownObject(node)));
}

function planInstance(draft: Draft, node: ResourceNode, place: Place): Promise<InstanceResult> | InstanceResult {
  const addr = instanceAddr(place.module.addr, node.resource.addr, place.instance!.key);
  if (!draft.inputs.selection.hasInstance(addr)) return storedValue(node, draft.inputs.stored.get(addr.id)?.current);
  switch (addr.resource.mode) {
    case 'managed':
      return planManaged(draft, node, place, addr);
    case 'data':
      return planData(draft, node, place);
    case 'ephemeral':
      return openEphemeral(draft.walk, node, place);
    case 'action':
    case 'list':
      return unknownObject(node);
  }
}

async function planRemovals(draft: Draft, resourceId: string, { kind, instances = [] }: Expansion): Promise<boolean> {
  const stored = draft.storedByResource.get(resourceId);
  if (!stored) return true;
  const declared = new Set(instances.map(({ key }) => key));
  const results = stored
    .filter(
      ({ addr, deposed }) => (deposed.size > 0 || !declared.has(addr.key)) && draft.inputs.selection.hasInstance(addr),
    )
    .map((instance) =>
      declared.has(instance.addr.key)
        ? planDeposed(draft, instance)
        : planOrphan(draft, instance, whyUndeclared(instance.addr, kind)),
    );
  return !(await Promise.all(results)).includes(false);
}

function whyUndeclared({ key }: InstanceAddr, kind: Expansion['kind']): ActionReason {
  if (kind === 'count' && typeof key === 'number') return 'delete_because_count_index';
  if (kind === 'for_each' && typeof key === 'string') return 'delete_because_each_key';
  return kind === 'enabled' && key === undefined ? 'delete_because_enabled_false' : 'delete_because_wrong_repetition';
}

function warnOfKeylessReplace(
  { options, walk }: Draft,
  node: ResourceNode,
  address: string,
  { kind }: Expansion,
): void {
  if ((kind !== 'count' && kind !== 'for_each') || !options.replace.some(({ id }) => id === address)) return;
  const example = `${address}${kind === 'count' ? '[0]' : '["KEY"]'}`;
  const detail = `${node.id} has ${kind}, so -replace=${address} names none of its instances. Name one, like -replace='${example}'.`;
  walk.sink.warn('Incompletely-matched force-replace resource instance', detail);
}

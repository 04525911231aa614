import { Value } from '../../../language/values/index.ts';
import type { ActionReason } from '../../../model/plan/index.ts';
import { isRemoteState, type ObjectResponse } from '../../../model/provider/index.ts';
import { impliedType, plannedDataValue } from '../../../model/schema/index.ts';
import type { Place, ResourceNode } from '../../eval/index.ts';
import { unknownObject, type InstanceResult } from '../block-value.ts';
import { hideUnknownLike } from '../hidden.ts';
import { encodeObject, markSecrets, NO_BOOKKEEPING, secretPaths } from '../objects.ts';
import { readData } from '../read-data.ts';
import { checkPostconditions, checkPreconditions, evaluateConfig } from '../resource-config.ts';
import type { Site } from '../site.ts';
import { storedValue } from '../stored-values.ts';
import type { Draft } from './draft.ts';
import { hideFoundSecrets } from './found-secrets.ts';
import { hasPendingDependency } from './pending.ts';
import { addRemoteSecrets } from './remote-secrets.ts';

/** Reads one instance of a data source, or plans to read it during apply. */
export async function planData(draft: Draft, node: ResourceNode, place: Place): Promise<InstanceResult> {
  const { walk, options } = draft;
  if (node.resource.check !== undefined && options.mode === 'destroy') return unknownObject(node);
  const site = await walk.site(node, place);
  if (typeof site !== 'object') return site;
  const isEarly = await hasPendingDependency(draft, site);
  const value = await walk.turns.take('read', site, async () => {
    const config = (await checkPreconditions(walk, site)) ? await evaluateConfig(walk, node, place) : undefined;
    if (!config) return undefined;
    if (!config.isWhollyKnown) return readLater(draft, site, config, 'read_because_config_unknown');
    if (isEarly && options.mode === 'normal') return readLater(draft, site, config, 'read_because_dependency_pending');
    const planned = isRemoteState(site.addr) ? await walk.context.upstreams?.plannedRead(site.addr, config) : undefined;
    if (planned) return planned === 'failed' ? undefined : readAfterUpstream(draft, site, config, planned);
    return readNow(draft, site, config, isEarly);
  });
  return value && (await checkPostconditions(walk, site, value)) ? value : undefined;
}

/** An early read depends on an object that a destroy or a refresh will never make, so its failure must not stop them. */
async function readNow(draft: Draft, site: Site, config: Value, isEarly: boolean): Promise<Value | undefined> {
  const object = await readData(draft.walk, site, config, isEarly);
  if (object && isRemoteState(site.addr)) addRemoteSecrets(draft, site, object.state);
  const state = object && hideFoundSecrets(draft, site, object.state, config);
  // The apply does not read it again, and takes its marks from the plan.
  if (state) draft.noteHidden(site.addr, state);
  const isChecked = site.node.resource.check !== undefined;
  if (object)
    draft.prior.setObject(
      site.addr,
      undefined,
      site.home,
      encodeObject({ ...object, tainted: false }, site.schema, NO_BOOKKEEPING),
    );
  if (!isChecked) return state ?? (isEarly ? keptValue(draft, site) : undefined);
  // A check is about the world after the changes, so its data source is read again then.
  const after = state ?? expectedValue(site, config);
  if (draft.options.mode === 'normal') planRead(draft, site, after, 'read_because_check_nested');
  return after;
}

function readLater(draft: Draft, site: Site, config: Value, reason: ActionReason): Value {
  const { addr, home } = site;
  if (draft.options.mode !== 'normal') return keptValue(draft, site);
  const value = hideUnknownLike(expectedValue(site, config), searchedOldValue(draft, site, config));
  draft.prior.setObject(addr, undefined, home, undefined);
  planRead(draft, site, value, reason);
  return value;
}

/** Another root module's plan changes what this reads. Its planned outputs stand in until the apply reads the real ones. */
function readAfterUpstream(draft: Draft, site: Site, config: Value, planned: ObjectResponse): Value {
  const marked = markSecrets(planned.state, site.schema.block, { ...secretPaths(config), private: planned.private });
  addRemoteSecrets(draft, site, marked);
  const value = hideFoundSecrets(draft, site, marked, config);
  draft.prior.setObject(site.addr, undefined, site.home, undefined);
  planRead(draft, site, value, 'read_because_dependency_pending');
  return value;
}

function searchedOldValue(draft: Draft, site: Site, config: Value): Value | undefined {
  const { search } = draft;
  return search.hasSources
    ? search.hideUnexplained(keptValue(draft, site), impliedType(site.schema.block), config)
    : undefined;
}

function keptValue({ prior }: Draft, { node, addr }: Site): Value {
  return storedValue(node, prior.get(addr.id)?.current);
}

function expectedValue({ schema: { block } }: Site, config: Value): Value {
  return markSecrets(plannedDataValue(block, config.unmarkedDeep()), block, secretPaths(config));
}

function planRead(draft: Draft, { addr, home, schema }: Site, after: Value, reason: ActionReason): void {
  draft.add({ addr, ...home, action: 'read', reason, before: Value.null(impliedType(schema.block)), after });
}

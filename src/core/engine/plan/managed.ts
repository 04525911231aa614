import type { InstanceAddr } from '../../../model/addrs/index.ts';
import { entryOf } from '../../../base/index.ts';
import type { Place, ResourceNode } from '../../eval/index.ts';
import type { ActionReason } from '../../../model/plan/index.ts';
import type { Value } from '../../../language/values/index.ts';
import { unknownObject, type InstanceResult } from '../block-value.ts';
import type { LiveObject } from '../objects.ts';
import { propose, type Proposal } from '../propose.ts';
import { checkPostconditions, checkPreconditions, evaluateConfig } from '../resource-config.ts';
import type { Site } from '../site.ts';
import type { Draft } from './draft.ts';
import { hideFoundSecrets, settledValue, showPlainTexts } from './found-secrets.ts';
import { importObject, pendingImport } from './imports.ts';
import { priorObject, refreshObject, type Prior } from './prior.ts';
import { mayDestroy } from './protection.ts';
import { recordChange, unchanged } from './record.ts';
import { isReplaceTriggered } from './replace-triggers.ts';
import { hideLikeArguments, hideUnknownLike } from '../hidden.ts';

/** Plans one declared instance of a managed resource, and gives the value that it will have. */
export async function planManaged(
  draft: Draft,
  node: ResourceNode,
  place: Place,
  addr: InstanceAddr,
): Promise<InstanceResult> {
  const { walk, options } = draft;
  const isRefreshOnly = options.mode !== 'normal';
  if (options.mode === 'destroy' && !draft.inputs.stored.get(addr.id)) return absentObject(draft, node, addr);
  const site = await walk.site(node, place);
  if (typeof site !== 'object') return site;
  const kind = pendingImport(draft, addr) ? 'import' : draft.inputs.stored.get(addr.id) ? 'refresh' : 'plan';
  const value = await walk.turns.take(kind, site, (own) =>
    isRefreshOnly ? refreshOnly(draft, own) : planChange(draft, own),
  );
  if (!walk.postponed.has(addr.id)) return value;
  // An import waits too.
  if (!draft.inputs.stored.get(addr.id)) draft.prior.remove(addr.id);
  draft.deferred.push({ address: addr.resourceId, reason: 'absent_prereq' });
  return 'deferred';
}

async function refreshOnly(draft: Draft, site: Site): Promise<Value | undefined> {
  const prior = await priorObject(draft, site, undefined, draft.bookkeeping(site.node));
  if (!prior || !(await checkPreconditions(draft.walk, site))) return undefined;
  if (prior !== 'gone' && prior.tainted) noteLackingObject(draft, site.node, site.addr);
  const value =
    prior === 'gone'
      ? absentObject(draft, site.node, site.addr)
      : await hideLikeArguments(draft.walk, site.node, site.place, prior.state);
  draft.noteHidden(site.addr, value);
  return (await checkPostconditions(draft.walk, site, value)) ? value : undefined;
}

function absentObject(draft: Draft, node: ResourceNode, addr: InstanceAddr): Value {
  noteLackingObject(draft, node, addr);
  return unknownObject(node);
}

/** A tainted object counts too: it was only half made. */
function noteLackingObject(draft: Draft, node: ResourceNode, addr: InstanceAddr): void {
  entryOf(draft.modulesLackingObjects, node, () => new Set()).add(addr.module.id);
}

async function planChange(draft: Draft, site: Site): Promise<Value | undefined> {
  const { walk } = draft;
  const bookkeeping = draft.bookkeeping(site.node);
  const importing = pendingImport(draft, site.addr);
  let prior = await (importing
    ? importObject(draft, site, importing, bookkeeping)
    : priorObject(draft, site, undefined, bookkeeping));
  if (!prior || !(await checkPreconditions(walk, site))) return undefined;
  if (prior !== 'gone' && draft.isSettled(site.addr)) {
    draft.add(unchanged(site, prior));
    return settledValue(draft, site, prior);
  }

  const config = await evaluateConfig(walk, site.node, site.place);
  const forced = config && (await forcedReplacement(draft, site));
  if (!config || forced === 'failed') return undefined;
  const ignores = walk.context.rails?.ignored(site.addr);
  const objectOf = (known: Prior): LiveObject | undefined =>
    known && known !== 'gone' ? showPlainTexts(draft, site, known, config) : undefined;
  const proposeFrom = (known: Prior) =>
    propose(walk, site, config, objectOf(known), { forceReplace: forced !== undefined, ignores });
  let proposal = await proposeFrom(prior);
  if (prior !== 'gone' && !importing && needsLateRefresh(draft, proposal)) {
    prior = await refreshObject(draft, site, undefined, prior, bookkeeping);
    proposal = prior && (await proposeFrom(prior));
  }
  if (!proposal) return undefined;

  const before = objectOf(prior);
  const planned = hideFoundSecrets(draft, site, hideUnknownLike(proposal.planned, before?.state), config);
  const action = recordChange(draft, site, before, { ...proposal, planned }, forced);
  if (action.includes('delete') && !(await mayDestroy(draft, site, site.place.module))) return undefined;
  return (await checkPostconditions(walk, site, planned)) ? planned : undefined;
}

/** `-minimal-refresh` reads an object only once it looks as if it would change. */
function needsLateRefresh({ options }: Draft, proposal: Proposal | undefined): boolean {
  return options.refresh === 'changed' && proposal !== undefined && proposal.action !== 'no-op';
}

async function forcedReplacement(draft: Draft, site: Site): Promise<ActionReason | 'failed' | undefined> {
  const isTriggered = site.node.resource.replaceTriggeredBy.length > 0 && (await isReplaceTriggered(draft, site));
  if (isTriggered === undefined) return 'failed';
  if (isTriggered) return 'replace_by_triggers';
  return draft.isReplaceRequested(site.addr) ? 'replace_by_request' : undefined;
}

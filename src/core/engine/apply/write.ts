import { Value } from '../../../language/values/index.ts';
import type { ResourceChange } from '../../../model/plan/index.ts';
import { compatibilityErrors, impliedType } from '../../../model/schema/index.ts';
import { encodeObject, sameValue, type LiveObject } from '../objects.ts';
import { propose, type Proposal, asPlanned } from '../propose.ts';
import { createProvisioning, provision } from '../provision.ts';
import { blameProvider } from '../report.ts';
import { checkPostconditions, checkPreconditions, evaluateConfig } from '../resource-config.ts';
import { during, type Site } from '../site.ts';
import { askUntilDone } from './ask-to-write.ts';
import { invokeAll } from './invoke.ts';
import type { Run } from './run.ts';

/** Creates or updates one object, and gives its new value. */
export async function write(run: Run, site: Site, change: ResourceChange): Promise<Value | undefined> {
  const { walk } = run;
  if (!(await runBeforeActions(run, site, change))) return undefined;
  return walk.turns.take('write', site, async () => {
    const prior = change.action === 'update' ? priorOf(run, change) : undefined;
    const config = (await checkPreconditions(walk, site))
      ? await evaluateConfig(walk, site.node, site.place)
      : undefined;
    const proposal = config && (await propose(walk, site, config, prior, asPlanned(change)));
    if (!config || !proposal || !keepsToPlan(run, site, change, proposal) || walk.context.stop.aborted)
      return undefined;
    const value = await carryOut(run, site, change, config, prior, proposal);
    return value && (await checkPostconditions(walk, site, value)) ? value : undefined;
  });
}

async function runBeforeActions(run: Run, site: Site, change: ResourceChange): Promise<boolean> {
  const { walk } = run;
  const isUpdate = change.action === 'update';
  const invocations = run.invocations(isUpdate ? 'before_update' : 'before_create', site.addr);
  const readsCaller = invocations.some(({ addr }) => walk.graph.resources.get(addr.blockId)?.callerReference);
  if (!readsCaller || change.after.isWhollyKnown) return invokeAll(run, invocations, change.after);
  // More of the object is known now than when it was planned.
  const proposal = await walk.turns.run(async () => {
    const config = await evaluateConfig(walk, site.node, site.place);
    return config && propose(walk, site, config, isUpdate ? priorOf(run, change) : undefined, asPlanned(change));
  });
  return proposal !== undefined && invokeAll(run, invocations, proposal.planned);
}

function priorOf({ state }: Run, { addr, before, beforeIdentity }: ResourceChange): LiveObject {
  return { state: before, private: state.get(addr.id)?.current?.private, identity: beforeIdentity, tainted: false };
}

/** What was approved is never widened. */
function keepsToPlan({ walk }: Run, site: Site, change: ResourceChange, proposal: Proposal): boolean {
  const problems = compatibilityErrors(site.schema.block, change.after, proposal.planned);
  if (proposal.action === 'replace') problems.push('it now asks for a replacement where the plan had an update');
  if (!proposal.config.isWhollyKnown) {
    const detail = `The configuration of ${site.addr.id} still has unknown values. Something that it reads was left out of this run: plan again with a wider -target.`;
    walk.sink.error('Configuration contains unknown value', detail, site.node.range);
    return false;
  }
  return blameProvider(
    'Provider produced inconsistent final plan',
    problems,
    during('When checking the plan for', site),
    walk.sink,
  );
}

async function carryOut(
  run: Run,
  site: Site,
  change: ResourceChange,
  config: Value,
  prior: LiveObject | undefined,
  proposal: Proposal,
): Promise<Value | undefined> {
  const { walk } = run;
  const { addr, home, node, schema } = site;
  const { emit } = walk.context;
  const step = prior ? 'update' : 'create';
  const kept = { ...run.bookkeeping(node), otherFields: prior && run.state.get(addr.id)?.current?.otherFields };
  const store = (object: LiveObject): Promise<void> =>
    run.store(addr, undefined, home, encodeObject(object, schema, kept));
  const before = prior?.state ?? Value.null(impliedType(schema.block));
  if (prior && proposal.action === 'no-op') return before;

  emit({ type: 'apply-start', addr, step, value: before });
  // A change of sensitivity alone is no business of the provider's.
  const isMarksOnly = prior !== undefined && sameValue(before, proposal.planned);
  const { object: given, isClean } = isMarksOnly
    ? { object: { ...prior, state: proposal.planned }, isClean: true }
    : await askUntilDone(run, site, change, prior, proposal);
  const object = given && { ...given, state: run.hideFoundSecrets(site, given.state, config) };
  const mustProvision =
    isClean && step === 'create' && node.resource.provisioners.some(({ when }) => when === 'create');

  if (object && !isClean && prior)
    await run.store(addr, undefined, home, encodeObject(object, schema, run.state.get(addr.id)!.current!));
  else if (object) {
    if (change.action === 'create-then-delete') depose(run, site);
    // Until its provisioners are through, the object is not what was asked for, should the run die here.
    await store({ ...object, tainted: !isClean || mustProvision });
  }
  const isProvisioned = !mustProvision || (await provision(walk, addr, createProvisioning(site, object!.state)));
  if (mustProvision && isProvisioned) await store(object!);

  const value = isClean && isProvisioned ? object!.state : undefined;
  emit({ type: value ? 'apply-complete' : 'apply-errored', addr, step, value: object?.state ?? before });
  return value;
}

/** Sets the old object aside in the same change that stores the new one, so that no state ever lacks either. */
function depose({ state, deposedKeys }: Run, { addr, home }: Site): void {
  const { current, deposed } = state.get(addr.id)!;
  let key: string;
  do
    key = Math.floor(Math.random() * 2 ** 32)
      .toString(16)
      .padStart(8, '0');
  while (deposed.has(key));
  deposedKeys.set(addr.id, key);
  state.setObject(addr, key, home, current);
}

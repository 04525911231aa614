// Why the attributes of one object change, and why a reference to it gives something new.
import { containsSecret, isSecret, Value } from '../../../language/values/index.ts';
import { instanceAddr, within, type InstanceAddr } from '../../../model/addrs/index.ts';
import { changedAttributes, differs, isReplace, type ResourceChange } from '../../../model/plan/index.ts';
import { bodyExpressions } from '../../../model/schema/index.ts';
import type { ModuleInstance, ResourceNode } from '../../eval/index.ts';
import { gathered, through, type Cause } from './cause.ts';
import type { Evidence } from './evidence.ts';
import type { BlockCauses, ExpressionTracer } from './expressions.ts';
import { differingParts, differsAt, formatKeys, keysOf, partOf, startsWith, type Keys } from './keys.ts';
import { clueOf } from './suspects.ts';
import { narrowed, writtenAt } from './written.ts';

/** Why an output that a `terraform_remote_state` reads changes, or all of them. Undefined unless the run plans that state. */
export type ExplainUpstream = (read: InstanceAddr, output: string | undefined) => Promise<readonly Cause[] | undefined>;

/** The parts of the explainer, which call each other as a trace goes from block to expression to block. */
export interface Inquiry {
  readonly evidence: Evidence;
  readonly tracer: ExpressionTracer;
  ofChange(change: ResourceChange): Promise<readonly Cause[]>;
  ofDeferred(address: string): Promise<readonly Cause[]>;
  readonly explain: BlockCauses['explain'];
  readonly ofUpstream: ExplainUpstream | undefined;
}

const DIFFERS = 'the configuration asks for another value than it has';
const IS_UNSET = 'the configuration does not set this, so the provider chose the new value';

/** For an update, what the configuration or the provider sets anew; for a replacement, what forces it. */
export async function changedAttributeCauses(inquiry: Inquiry, change: ResourceChange): Promise<Cause[]> {
  const { node } = (await inquiry.evidence.locate(change.addr)) ?? {};
  const isWritten = (name: string): boolean =>
    !!node && writtenAt(node.resource.body, node.schema!.block, [name]).length > 0;
  const { action, after, replacePaths = [] } = change;
  const starts = isReplace(action)
    ? replacePaths.map((path) =>
        isSecret(partOf(after, keysOf(path)) ?? Value.NULL) ? keysOf(path.slice(0, 1)) : keysOf(path),
      )
    : action === 'read'
      ? [...after.entries()].flatMap(([name, value]) => (isWritten(name) && !value.isWhollyKnown ? [[name]] : []))
      : changedAttributes(change).flatMap((name) => (isWritten(name) || after.get(name)!.isKnown ? [[name]] : []));
  return gathered(
    starts.flatMap((keys) => differingParts(change, keys)),
    (keys) => attributeCauses(inquiry, change, keys),
  );
}

function attributeCauses(
  { evidence, tracer, explain }: Inquiry,
  change: ResourceChange,
  keys: Keys,
): Promise<readonly Cause[]> {
  const { addr, action, replacePaths = [] } = change;
  return evidence.once(`attribute ${addr.id}${formatKeys(keys)}`, async () => {
    const found = await evidence.locate(addr);
    const written = found ? writtenAt(found.node.resource.body, found.node.schema!.block, keys) : [];
    const at = found && { ...found.place, block: found.node.resource };
    const range = written[0] && (narrowed(written[0]) ?? written[0])[0].range;
    const [before, after] = [partOf(change.before, keys), partOf(change.after, keys)];
    const drift = driftCauses(evidence, change, keys);
    const stored = drift.length > 0 ? partOf(evidence.driftOf(addr)!.before, keys) : before;
    const traced = await gathered(written, (part) => tracer.trace(part, at!));
    // Drift is the whole story only if the configuration still asks for what was applied.
    const isUndone = drift.length > 0 && after?.isWhollyKnown !== false && !differs(stored, after);
    // No configuration gave an imported object its value, so there is no edit to look for.
    const causes =
      change.importing && after?.isWhollyKnown !== false
        ? [{ subject: `the object is being imported, and ${range ? DIFFERS : IS_UNSET}` }]
        : [...drift, ...(isUndone ? [] : await explain(traced, clueOf(stored, after), range))];
    const unset = 'the configuration does not set it: it was taken out, or the provider chose the new value';
    const because = causes.length > 0 ? causes : [{ subject: unset }];
    const forces = replacePaths.map(keysOf).some((path) => startsWith(keys, path) || startsWith(path, keys));
    const verb = action === 'read' ? 'is not known yet' : forces ? 'forces replacement' : 'changes';
    const values = action === 'read' ? {} : { before, after };
    return [
      {
        subject: `${formatKeys(keys).slice(1)} ${verb}`,
        range,
        ...values,
        isSecret: [change.before, change.after].some((side) => containsSecret(partOf(side, keys) ?? Value.NULL)),
        because,
      },
    ];
  });
}

/** What changed outside, in the given part of an object. */
export function driftCauses(evidence: Evidence, { addr }: Pick<ResourceChange, 'addr'>, keys: Keys): Cause[] {
  const drift = evidence.driftOf(addr);
  if (drift?.action === 'delete')
    return [{ subject: 'the real object is gone, or its provider no longer recognises it' }];
  if (!drift || !differsAt(drift, keys)) return [];
  const starts = keys.length > 0 ? [keys] : changedAttributes(drift).map((name) => [name]);
  return starts
    .flatMap((start) => differingParts(drift, start))
    .map((part) => ({
      subject: `${addr.id}${formatKeys(part)} was changed outside of loam`,
      before: partOf(drift.before, part),
      after: partOf(drift.after, part),
    }));
}

export async function referenceCauses(
  inquiry: Inquiry,
  node: ResourceNode,
  module: ModuleInstance,
  path: Keys,
): Promise<readonly Cause[]> {
  const { evidence, tracer } = inquiry;
  const { resource } = node;
  const resourceId = within(module.addr.id, resource.addr.id);
  if (evidence.deferralOf(resourceId) && evidence.changesOf(resourceId).length === 0)
    return inquiry.ofDeferred(resourceId);
  const [key, ...rest] = resource.count || resource.forEach ? path : [undefined, ...path];
  const keys = rest.includes(undefined) ? rest.slice(0, rest.indexOf(undefined)) : rest;
  const changes = evidence.changesOf(resourceId, key);
  if (changes.length > 0 || resource.addr.mode === 'managed')
    return gathered(changes, (change) => instanceCauses(inquiry, change, node, keys));

  // A data source that was read during the plan. Its earlier answer is not in the plan.
  const found = await evidence.locate(instanceAddr(module.addr, resource.addr, key));
  const at = { module, instance: found?.place.instance, block: resource };
  const inputs = await gathered(bodyExpressions(resource.body, node.schema!.block), (each) =>
    tracer.trace([each, []], at),
  );
  const [changed] = through(`${resourceId} is read with other arguments`, node.range, inputs);
  if (changed && !changed.isGuess) return [changed];
  return [
    {
      subject: `${resourceId}${formatKeys(path)} was read anew, and may have changed`,
      range: node.range,
      isGuess: true,
      because: through(resourceId, node.range, inputs),
    },
  ];
}

async function instanceCauses(
  inquiry: Inquiry,
  change: ResourceChange,
  node: ResourceNode,
  keys: Keys,
): Promise<readonly Cause[]> {
  const { addr, action } = change;
  const upstream = await inquiry.ofUpstream?.(addr, typeof keys[1] === 'string' ? keys[1] : undefined);
  if (upstream) return through(`${addr.id}${formatKeys(keys)} comes from another root module`, node.range, upstream);
  if (action === 'no-op' || !differsAt(change, keys)) return driftCauses(inquiry.evidence, change, keys);
  if (keys.length === 0) return inquiry.ofChange(change);
  const name = addr.id + formatKeys(keys);
  const isEdited =
    (action === 'update' || isReplace(action)) && writtenAt(node.resource.body, node.schema!.block, keys).length > 0;
  if (isEdited) {
    const causes = await gathered(differingParts(change, keys), (part) => attributeCauses(inquiry, change, part));
    return [{ subject: change, range: node.range, because: causes }];
  }
  const isUnknown = partOf(change.after, keys)?.isWhollyKnown === false;
  return through(
    `${name} ${isUnknown ? 'is known only after apply' : 'changes'}`,
    undefined,
    await inquiry.ofChange(change),
  );
}

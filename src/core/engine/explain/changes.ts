// Why an object is created, changed, destroyed or read late.
import { instanceAddr, moduleAddr, type InstanceAddr } from '../../../model/addrs/index.ts';
import { Diagnostics } from '../../../base/index.ts';
import { nodesOf, upstreamOf, type Node, type Place, type ResourceNode } from '../../eval/index.ts';
import { isReplace, type ResourceChange } from '../../../model/plan/index.ts';
import { evaluateAddress } from '../address-expression.ts';
import { changedAttributeCauses, driftCauses, referenceCauses, type Inquiry } from './attributes.ts';
import { gathered, through, type Cause } from './cause.ts';
import { keysOf } from './keys.ts';
import { NO_CLUE, type Clue } from './suspects.ts';

export async function changeCause(inquiry: Inquiry, change: ResourceChange): Promise<Cause> {
  const range = inquiry.evidence.walk.graph.resources.get(change.addr.blockId)?.range;
  return { subject: change, range, because: await reasonsFor(inquiry, change) };
}

async function reasonsFor(inquiry: Inquiry, change: ResourceChange): Promise<readonly Cause[]> {
  const { evidence } = inquiry;
  const { addr, action, reason, deposed } = change;
  const found = await evidence.locate(addr);
  if (deposed !== undefined)
    return [{ subject: 'an earlier replacement made the new object, and did not get to destroy this one' }];
  if (evidence.plan.mode === 'destroy') return [{ subject: 'this is a plan to destroy' }];
  if (action === 'no-op') return driftCauses(evidence, change, []);
  if (action === 'create' || action === 'delete' || action === 'forget') return existenceCauses(inquiry, change);
  if (reason === 'replace_because_tainted') {
    return [
      { subject: `its creation failed part-way, or someone tainted it. To keep it, run: loam untaint '${addr.id}'` },
    ];
  }
  if (reason === 'read_because_check_nested')
    return [{ subject: 'it is inside a check block, which tests the world after the changes' }];
  const upstream = await inquiry.ofUpstream?.(addr, undefined);
  if (upstream) return upstream;
  if (reason === 'read_because_dependency_pending') return found ? pendingCauses(inquiry, found.node, addr) : [];
  const causes = [
    ...(reason === 'replace_by_request' ? [{ subject: 'the -replace option names it' }] : []),
    ...(reason === 'replace_by_triggers' && found ? await triggerCauses(inquiry, found.node, found.place) : []),
    ...new Set(await changedAttributeCauses(inquiry, change)),
  ];
  if (causes.length > 0 || isReplace(action)) return causes;
  return [{ subject: 'no argument gets a new value: only what is sensitive changes, or what the provider computes' }];
}

async function existenceCauses(inquiry: Inquiry, change: ResourceChange): Promise<Cause[]> {
  const { evidence, tracer } = inquiry;
  const { addr, action } = change;
  const drift = action === 'create' ? driftCauses(evidence, change, []) : [];
  if (drift.length > 0) return drift;
  const causes: Cause[] = action === 'create' ? [{ subject: 'the state has no object at this address' }] : [];
  const found = await evidence.locate(addr);
  const siblings = evidence.changesOf(addr.resourceId);
  const hasSiblings = siblings.some((other) => other.action !== 'create');
  if (found && (action !== 'create' || hasSiblings))
    causes.push(...(await tracer.traceRepetition(found.node.resource, found.place.module, keyClue(change, siblings))));
  if (!found) causes.push(...(await missingModuleCauses(inquiry, addr)));
  const rename = evidence.renames.find(({ from, to }) =>
    [addr.id, addr.resourceId].includes(action === 'create' ? to : from),
  );
  if (rename)
    causes.push({
      subject: `it looks like a rename. To keep the object, add a moved block from ${rename.from} to ${rename.to}`,
    });
  return causes;
}

/** A key that has gone may have become one of those that have come. */
function keyClue({ addr, action }: ResourceChange, siblings: readonly ResourceChange[]): Clue {
  if (action === 'create') return { before: '', after: String(addr.key) };
  const come = siblings.flatMap((other) => (other.action === 'create' ? String(other.addr.key) : []));
  return { before: String(addr.key), after: come.join('\0'), isRemoval: come.length === 0 };
}

/** The outermost call that no longer gives the instance that an object was in. */
async function missingModuleCauses(
  { evidence, tracer }: Inquiry,
  { module: { steps } }: InstanceAddr,
): Promise<Cause[]> {
  const { evaluator } = evidence.walk;
  let parent = evaluator.root;
  for (const [depth, { name }] of steps.entries()) {
    const addr = moduleAddr(steps.slice(0, depth + 1));
    const inner = await evaluator.findModule(addr);
    if (typeof inner === 'object') {
      parent = inner;
      continue;
    }
    const call = parent.config.children.get(name)?.call;
    const because = call && (await tracer.traceRepetition(call, parent, { ...NO_CLUE, isRemoval: true }));
    return inner === 'absent' ? [{ subject: `${addr.id} is no longer declared`, range: call?.range, because }] : [];
  }
  return [];
}

function triggerCauses(inquiry: Inquiry, { resource }: ResourceNode, place: Place): Promise<Cause[]> {
  const { evidence } = inquiry;
  const { module } = place;
  return gathered(resource.replaceTriggeredBy, async (expression) => {
    const named = await evidence.walk.evaluator.within(
      place,
      (scope, sink) => evaluateAddress(expression, scope, sink),
      new Diagnostics(),
    );
    const node = named && module.nodes.resources.get(named.resource.id);
    if (!named || !node) return [];
    const { id, resourceId } = instanceAddr(module.addr, named.resource, named.key);
    const whole = evidence
      .changesOf(resourceId)
      .filter(
        ({ addr, action }) => (named.key === undefined || addr.id === id) && (action === 'update' || isReplace(action)),
      );
    const keys = [...(named.key === undefined ? [] : [named.key]), ...keysOf(named.path)];
    const causes =
      named.path.length > 0 && whole.length > 0
        ? await referenceCauses(inquiry, node, module, keys)
        : await gathered(whole, (change) => inquiry.ofChange(change));
    return through('replace_triggered_by names something that changes', expression.range, causes);
  });
}

/** What a data source waits for: what it names, and all behind its `depends_on` or that of a module around it. */
async function pendingCauses(inquiry: Inquiry, node: ResourceNode, addr: InstanceAddr): Promise<Cause[]> {
  const { graph } = inquiry.evidence.walk;
  const pendingIn = (nodes: Iterable<Node>): Promise<Cause[]> => {
    const blocks = new Set(Array.from(nodes, ({ id }) => id));
    const pending = inquiry.evidence.plan.changes.filter(
      ({ addr: other, action }) =>
        action !== 'no-op' &&
        other.resource.mode === 'managed' &&
        blocks.has(other.blockId) &&
        (other.module.path !== addr.module.path || other.module.id === addr.module.id),
    );
    return gathered(pending, (change) => inquiry.ofChange(change));
  };
  const causes: Cause[] = [];
  for (let holder: Node | undefined = node; holder; holder = nodesOf(graph, holder.config).expand) {
    for (const { to, role, traversal } of holder.edges) {
      if (!role && !(holder === node && to.kind === 'resource')) continue;
      const subject = !role
        ? `it reads ${to.id}`
        : holder === node
          ? `its depends_on names ${to.id}`
          : `the depends_on of ${holder.id}, which holds back all inside it, names ${to.id}`;
      causes.push(
        ...through(subject, traversal?.range, await pendingIn(to.kind === 'resource' ? [to] : upstreamOf([to]))),
      );
    }
  }
  if (causes.length > 0) return causes;
  return through(
    'it has conditions, so it waits for all that it depends on',
    node.range,
    await pendingIn(upstreamOf([node])),
  );
}

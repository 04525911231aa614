// Why a block has to wait for a later round.
import { moduleAddr, parseTargetText, within } from '../../../model/addrs/index.ts';
import { nodesOf, upstreamOf, type ModuleInstance, type Node } from '../../eval/index.ts';
import type { Deferral } from '../../../model/plan/index.ts';
import { bodyExpressions } from '../../../model/schema/index.ts';
import type { Inquiry } from './attributes.ts';
import { gathered, through, type Cause } from './cause.ts';

export async function deferralCause(inquiry: Inquiry, deferral: Deferral): Promise<Cause> {
  const { graph, evaluator } = inquiry.evidence.walk;
  const { module: addr, resource } = parseTargetText(deferral.address)!;
  const module = await evaluator.findModule(resource ? addr : moduleAddr(addr.steps.slice(0, -1)));
  if (typeof module !== 'object') return { subject: deferral };
  const child = resource ? undefined : module.config.children.get(addr.steps.at(-1)!.name);
  const node = child ? nodesOf(graph, child).expand : resource && module.nodes.resources.get(resource.id);
  return {
    subject: deferral,
    range: node?.range,
    because: node && (await reasonsFor(inquiry, deferral, node, module)),
  };
}

async function reasonsFor(
  inquiry: Inquiry,
  { address, reason }: Deferral,
  node: Node,
  module: ModuleInstance,
): Promise<Cause[]> {
  const { evidence, tracer } = inquiry;
  const { graph, evaluator } = evidence.walk;
  if (node.kind === 'expand') return tracer.traceRepetition(node.call, module);
  if (node.kind !== 'resource' || reason === 'absent_prereq') return [];
  if (reason === 'instance_count_unknown') return tracer.traceRepetition(node.resource, module);
  if (reason === 'dependant_deferred') {
    const users = [...evidence.plan.priorState.instances()].filter(
      ({ addr, current }) =>
        current?.dependencies.includes(node.id) && evidence.changesOf(addr.resourceId, addr.key).length === 0,
    );
    return users.map(({ addr }) => ({ subject: `${addr.id} depends on it in the state, and is not planned yet` }));
  }
  if (reason === 'provider_config_unknown') {
    const { addr, block, owner } = node.provider;
    const [home] = await evaluator.modulesOf(owner);
    const expressions = block && home ? bodyExpressions(block.body, graph.schemas.get(addr.source)!.provider) : [];
    const causes = await gathered(expressions, (each) => tracer.trace([each, []], { module: home! }));
    // No edit makes a value unknown.
    return through(
      addr.id,
      block?.range,
      causes.filter(({ isGuess }) => !isGuess),
    );
  }
  const needed = new Set(Array.from(upstreamOf([node]), ({ id }) => id));
  // Those that wait for a reason of their own, which also keeps the trace from going round.
  const first = evidence.plan.deferred.filter(
    (other) => other.address !== address && other.reason !== reason && needed.has(blockOf(other)),
  );
  return gathered(first, (other) => inquiry.ofDeferred(other.address));
}

function blockOf({ address }: Deferral): string {
  const { module, resource } = parseTargetText(address)!;
  return resource ? within(module.path, resource.id) : module.path;
}

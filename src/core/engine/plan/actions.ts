import { instanceAddr, type InstanceAddr } from '../../../model/addrs/index.ts';
import type { ActionEvent, Diagnostics } from '../../../base/index.ts';
import type { ActionTrigger, Resource } from '../../../model/config/index.ts';
import { storedInstance, type ModuleInstance, type NodeOf, type Place, type ResourceNode } from '../../eval/index.ts';
import { evaluate, type Scope } from '../../../language/hcl/index.ts';
import type { Action, ActionInvocation, ResourceChange } from '../../../model/plan/index.ts';
import { nullWriteOnly } from '../../../model/schema/index.ts';
import { BOOL, identical, tryConvert, type Value } from '../../../language/values/index.ts';
import { evaluateAddress } from '../address-expression.ts';
import { actionSite } from '../action-site.ts';
import { accept } from '../report.ts';
import { about } from '../site.ts';
import type { Draft } from './draft.ts';

const DESTROY_EVENTS: readonly ActionEvent[] = ['before_destroy', 'after_destroy'];

/** Plans the actions that a block's changes set off, once the block is planned. */
export async function planTriggers(draft: Draft, node: NodeOf<'trigger'>, module: ModuleInstance): Promise<boolean> {
  const { walk } = draft;
  const expanded = await walk.expand(node.owner as ResourceNode, module);
  let isClean = true;
  for (const instance of expanded?.expansion.instances ?? []) {
    const resource = instanceAddr(module.addr, node.resource.addr, instance.key);
    const change = draft.changeOf(resource);
    if (change && !(await planEvents(draft, node.resource, { module, instance }, change, eventsOf(change.action))))
      isClean = false;
  }
  return isClean;
}

/** Plans the actions around each delete, once all are known. A block that is gone has no triggers any more. */
export async function planDestroyTriggers(draft: Draft): Promise<void> {
  const { walk } = draft;
  const nodes = new Map<string, NodeOf<'trigger'>>();
  for (const node of walk.graph.nodes) {
    if (node.kind !== 'trigger') continue;
    if (node.resource.actionTriggers.some(({ events }) => events.some((event) => DESTROY_EVENTS.includes(event))))
      nodes.set(node.id, node);
  }
  const planOne = async (change: ResourceChange): Promise<unknown> => {
    const { addr } = change;
    const node = nodes.get(addr.blockId)!;
    const module = await walk.evaluator.findModule(addr.module);
    if (module === 'absent') {
      const detail = `${addr.module.id} is no longer in the configuration, and neither are its actions, so ${addr.id} is deleted without them. To run them, first destroy it with -target while the module is there.`;
      return walk.sink.warn('Destroy actions will not run', detail, node.range);
    }
    if (!module || (await walk.evaluator.inputs(node, module)) !== 'ok')
      return walk.sink.hasErrors || refuseUnsettled(draft, addr);
    const expansion = (await walk.expand(node.owner as ResourceNode, module))?.expansion;
    const instance = (expansion && walk.instanceOf(expansion, addr.key)) ?? storedInstance(addr.key);
    return planEvents(draft, node.resource, { module, instance }, change, DESTROY_EVENTS);
  };
  await Promise.all(
    draft.changes.filter(({ addr, action }) => action.includes('delete') && nodes.has(addr.blockId)).map(planOne),
  );
}

async function planEvents(
  draft: Draft,
  { actionTriggers }: Resource,
  place: Place,
  change: ResourceChange,
  events: readonly ActionEvent[],
): Promise<boolean> {
  const { addr: resource, deposed } = change;
  let isClean = true;
  for (const [blockIndex, trigger] of actionTriggers.entries()) {
    // As in Terraform, a destroy goes on past a failed action, unless the trigger says otherwise.
    const onFailure = trigger.onFailure ?? (draft.options.mode === 'destroy' ? 'continue' : undefined);
    for (const event of events.filter((one) => trigger.events.includes(one))) {
      const caller = DESTROY_EVENTS.includes(event) ? change.before : change.after;
      const actions = await draft.walk.evaluator.within(place, (scope, sink) =>
        actionsToRun(trigger, place, scope, sink),
      );
      const planned = actions?.map((addr, listIndex) =>
        planInvocation(
          draft,
          { addr, trigger: { resource, deposed, event, onFailure, blockIndex, listIndex } },
          caller,
        ),
      );
      if (!planned || (await Promise.all(planned)).includes(false)) isClean = false;
    }
  }
  return isClean;
}

function eventsOf(action: Action | undefined): ActionEvent[] {
  if (action === 'update') return ['before_update', 'after_update'];
  return action?.includes('create') ? ['before_create', 'after_create'] : [];
}

function actionsToRun(trigger: ActionTrigger, place: Place, scope: Scope, sink: Diagnostics): InstanceAddr[] {
  const { condition } = trigger;
  if (condition) {
    const value = tryConvert(evaluate(condition, scope, sink), BOOL);
    if (!value?.isPresent && !sink.hasErrors) {
      sink.error(
        'Condition must be known',
        'It decides what is planned, so it must be true or false during the plan.',
        condition.range,
      );
    }
    if (!value?.isPresent || !value.asBool()) return [];
  }
  return actionsNamed(trigger, place, scope, sink);
}

export function actionsNamed(
  { actions }: ActionTrigger,
  { module }: Place,
  scope: Scope,
  sink: Diagnostics,
): InstanceAddr[] {
  return actions.flatMap((expression) => {
    const named = evaluateAddress(expression, scope, sink);
    return named ? instanceAddr(module.addr, named.resource, named.key) : [];
  });
}

export async function planInvocation(
  draft: Draft,
  invocation: Pick<ActionInvocation, 'addr' | 'trigger' | 'caller'>,
  caller: Value | undefined,
): Promise<boolean> {
  const { walk } = draft;
  const { addr, trigger } = invocation;
  const found = await actionSite(walk, addr, caller);
  const config = found && nullWriteOnly(found.site.schema.block, found.config);
  const isSettled = config?.isWhollyKnown && identical(config.unmarkedDeep(), found!.config.unmarkedDeep());
  if (trigger?.event.endsWith('_destroy') && !isSettled && !walk.sink.hasErrors)
    return refuseUnsettled(draft, trigger.resource);
  if (!found || !config) return false;
  const { site } = found;
  const response = await walk.turns.run(() =>
    site.provider.planAction({ type: addr.resource.type, config: found.config }),
  );
  if (!response || !accept(response, about(site, found.config), walk.sink)) return false;
  draft.invocations.push({ ...invocation, ...site.home, config });
  return true;
}

function refuseUnsettled({ walk }: Draft, resource: InstanceAddr): false {
  const detail = `The actions around the delete of ${resource.id} run as they were planned, so their arguments must be known during the plan, and none may be write-only. Read the old object through caller, or first apply what they need with -target.`;
  walk.sink.error('Destroy action must be known', detail, walk.graph.resources.get(resource.blockId)?.range);
  return false;
}

import { Diagnostics, headingOf, type Diagnostic, type Range } from '../../../base/index.ts';
import type { Value } from '../../../language/values/index.ts';
import type { InstanceAddr } from '../../../model/addrs/index.ts';
import type { ActionInvocation } from '../../../model/plan/index.ts';
import { actionSite } from '../action-site.ts';
import { accept } from '../report.ts';
import { about, type Subject } from '../site.ts';
import { storedValue } from '../stored-values.ts';
import type { Run } from './run.ts';

/** Runs planned actions one after another, until one fails that may not. By default their caller is the stored object. */
export async function invokeAll(run: Run, invocations: readonly ActionInvocation[], caller?: Value): Promise<boolean> {
  for (const invocation of invocations) {
    const found = await prepare(run, invocation, caller);
    const isClean = found && (await run.walk.turns.run(() => invoke(run, invocation, found.site, found.config)));
    if (isClean) continue;
    if (isClean === false && invocation.trigger?.onFailure === 'continue') continue;
    // An interrupt must not have an object replaced whose update never began.
    const hasFailed = isClean === false || invocation.trigger?.event === 'after_create';
    if (hasFailed && invocation.trigger?.onFailure === 'taint') await taint(run, invocation.trigger);
    return false;
  }
  return true;
}

async function prepare(
  run: Run,
  invocation: ActionInvocation,
  caller: Value | undefined,
): Promise<{ site: Subject; config: Value } | undefined> {
  const { walk } = run;
  const { addr, trigger } = invocation;
  // A delete cannot wait for values, since their writes may be waiting for it.
  if (trigger?.event.endsWith('_destroy')) {
    const site = await walk.subject(addr, invocation);
    return typeof site === 'object' ? { site, config: invocation.config } : undefined;
  }
  const found = await actionSite(walk, addr, caller ?? storedCaller(run, trigger?.resource ?? invocation.caller));
  if (!found?.site.node.callerReference || found.config.isWhollyKnown) return found;
  const detail = `${addr.id} reads a part of its caller that is not known yet. Run it after the change, with after_create or after_update.`;
  return void walk.sink.error('Configuration contains unknown value', detail, found.site.node.callerReference);
}

function storedCaller({ walk, state }: Run, addr: InstanceAddr | undefined): Value | undefined {
  const node = addr && walk.graph.resources.get(addr.blockId);
  return node && storedValue(node, state.get(addr.id)?.current);
}

async function invoke({ walk }: Run, invocation: ActionInvocation, site: Subject, config: Value): Promise<boolean> {
  const { context, graph, sink } = walk;
  const { emit } = context;
  emit({ type: 'action-start', invocation });
  const onProgress = (message: string): void => emit({ type: 'action-progress', invocation, message });
  const response = await site.provider.invokeAction({ type: site.addr.resource.type, config }, onProgress);
  const { trigger } = invocation;
  const triggers = trigger && graph.resources.get(trigger.resource.blockId)?.resource.actionTriggers;
  const reference = trigger && triggers?.[trigger.blockIndex]?.actions[trigger.listIndex];
  const said = new Diagnostics();
  const isClean = accept(response, about(site), said);
  const severity = trigger?.onFailure === 'continue' ? 'warning' : 'error';
  sink.addAll(
    said.list.map((each) =>
      each.severity === 'error' ? { ...invocationError(each, reference?.range), severity } : each,
    ),
  );
  const message = response.diagnostics.find((each) => each.severity === 'error')?.summary ?? '';
  emit(isClean ? { type: 'action-complete', invocation } : { type: 'action-errored', invocation, message });
  return isClean;
}

/** Every failed action has one summary, and points at what triggered it, if anything did. */
function invocationError(error: Diagnostic, triggeredAt: Range | undefined): Diagnostic {
  const detail = [error.summary, error.detail].filter(Boolean).join(': ');
  return { ...error, ...headingOf('Error when invoking action'), detail, range: triggeredAt ?? error.range };
}

/** Around a delete, and before a create, the object at the address is not the one that the action was for. */
async function taint(run: Run, { resource, event }: NonNullable<ActionInvocation['trigger']>): Promise<void> {
  const instance = run.state.get(resource.id);
  if (!instance?.current || event === 'before_create' || event.endsWith('_destroy')) return;
  await run.store(resource, undefined, instance, { ...instance.current, tainted: true });
}

import { buildGraph, type InputValue, type Node } from '../../eval/index.ts';
import type { Plan } from '../../../model/plan/index.ts';
import type { State } from '../../../model/state/index.ts';
import type { EngineContext } from '../context.ts';
import { PLANNED_GRAPHS } from '../planned-graphs.ts';
import { endFinishedProviders } from '../provider-lifetimes.ts';
import { storedProviders } from '../stored-providers.ts';
import { byResource, storedBlockValue } from '../stored-values.ts';
import { Walk, type WalkRules } from '../walk.ts';
import { applyBlock, runAfterActions } from './block.ts';
import { Executor } from './executor.ts';
import { finishState } from './final-state.ts';
import { invokeAll } from './invoke.ts';
import { neededNodes } from './needed-nodes.ts';
import type { Recorder } from './recorder.ts';
import { Run } from './run.ts';
import { schedule } from './schedule.ts';

export interface ApplyOptions {
  /** Values for the ephemeral variables, which no plan holds. */
  readonly variables: ReadonlyMap<string, InputValue>;
  readonly recorder: Recorder;
}

/** Carries a plan out. It gives the state also after errors; undefined only if nothing was begun. */
export async function apply(context: EngineContext, plan: Plan, options: ApplyOptions): Promise<State | undefined> {
  const { config, schemas, sink } = context;
  const graph = PLANNED_GRAPHS.get(plan) ?? buildGraph(config, schemas, storedProviders(plan.priorState), sink);
  const order = graph && schedule(plan, graph, sink, context.rails);
  if (!graph || !order || sink.hasErrors) return undefined;

  const needed = neededNodes(graph, plan);
  const stored = byResource(plan.priorState);
  const walk: Walk = new Walk(context, graph, {
    ...fixedRules(plan, options.variables),
    resource(node, module) {
      const isFromState = plan.mode !== 'normal' && ['managed', 'data'].includes(node.resource.addr.mode);
      if (isFromState) {
        const value = storedBlockValue(node, module, stored, { isComplete: plan.mode === 'refresh-only' });
        return Promise.resolve({ status: 'ok', value });
      }
      // A test's assertions may read anything.
      return applyBlock(
        run,
        executor,
        node,
        module,
        needed.has(node) || (context.test !== undefined && plan.mode === 'normal'),
      );
    },
    visit: (node, module) => (node.kind === 'trigger' ? runAfterActions(run, node, module) : Promise.resolve(true)),
  });
  const run = new Run(walk, plan, options.recorder);
  const executor = new Executor(run, order);

  await options.recorder.begin(run.state);
  for (const block of plan.secretKeys ?? []) walk.hideKeysOf(block);
  announceImports(run);
  await walk.run(() => carryOut(run, executor, needed));
  finishState(run);
  warnIfPartial(run);
  return run.state;
}

function fixedRules(plan: Plan, variables: ApplyOptions['variables']): Omit<WalkRules, 'resource'> {
  return {
    variables: new Map([
      ...variables,
      ...Array.from(plan.variables, ([name, value]) => [name, { value, isPlanned: true }] as const),
    ]),
    unknownExpansion: plan.mode === 'normal' && plan.complete ? 'error' : 'tolerate',
    conditions:
      plan.mode === 'normal'
        ? { resource: 'error', output: 'error' }
        : { resource: 'skip', output: 'skip', variable: plan.mode === 'destroy' ? 'skip' : 'error' },
    assertions: 'final',
    knownOutputs: plan.knownOutputs,
    applying: true,
    impure: true,
    planTimestamp: plan.timestamp,
  };
}

async function carryOut(run: Run, executor: Executor, needed: ReadonlySet<Node>): Promise<void> {
  const { walk, plan } = run;
  const { context, sink } = walk;
  // Whoever applies a saved refresh has not seen its plan's warnings.
  const failed = new Set(plan.checks.filter(({ status }) => status === 'fail').map(({ configAddr }) => configAddr));
  const isWanted = (node: Node): boolean =>
    plan.mode === 'refresh-only'
      ? node.kind === 'check' && failed.has(node.id)
      : plan.mode === 'normal' && node.kind !== 'import' && (plan.complete || needed.has(node));
  endFinishedProviders(walk, (id) => executor.finishedWith(id));
  const invoked = plan.invocations.filter(({ trigger }) => !trigger);
  const [isDone] = await Promise.all([executor.runAll(), walk.evaluateAll(isWanted), invokeAll(run, invoked)]);
  if (context.stop.aborted)
    sink.error(
      'execution halted',
      'The apply was interrupted. What had finished is in the state; plan again to see what is left.',
    );
  else if (!isDone && !sink.hasErrors)
    sink.error('Apply incomplete', 'Some changes were not made. Plan again to see what is left.');
}

/** Imported objects are in the prior state already, so beginning the apply is what imports them. */
function announceImports({ plan, walk }: Run): void {
  for (const { addr, importing } of plan.changes) {
    if (!importing) continue;
    const { id = '', isSecret = false } = importing;
    walk.context.emit({ type: 'import-start', addr, id, isSecret });
    walk.context.emit({ type: 'import-complete', addr, id, isSecret });
  }
}

function warnIfPartial({ plan, walk: { sink } }: Run): void {
  if (plan.targets.length + plan.excludes.length > 0 && plan.invocations.every(({ trigger }) => trigger)) {
    const detail =
      'Part of the configuration was left out, so some changes and outputs may still be due. To see them, run: loam plan';
    sink.warn('Applied changes may be incomplete', detail);
  }
}

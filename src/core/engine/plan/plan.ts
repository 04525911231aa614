import type { Diagnostics } from '../../../base/index.ts';
import { buildGraph, Recall, resourceDependencies, type RefGraph } from '../../eval/index.ts';
import type { Plan } from '../../../model/plan/index.ts';
import type { State } from '../../../model/state/index.ts';
import type { EngineContext } from '../context.ts';
import { applyMoves } from '../moves/apply-moves.ts';
import { checkDeclaredMoves, checkMovesSelected } from '../moves/check-moves.ts';
import { collectMoves, type Move } from '../moves/statements.ts';
import { startNeededProviders } from '../provider-lifetimes.ts';
import { PLANNED_GRAPHS } from '../planned-graphs.ts';
import { select } from '../selection.ts';
import { adoptProviders, storedProviders } from '../stored-providers.ts';
import { validateGraph } from '../validate.ts';
import { conclude } from './conclude.ts';
import { blocksToHoldBack } from './deferral.ts';
import type { Draft, DraftInputs, HeldBack } from './draft.ts';
import { draftPlan, isBareDestroy } from './drafting.ts';
import type { PlanOptions } from './options.ts';
import { checkRemovedAreGone } from '../removed.ts';
import { checkProviderReferences } from '../../../model/config/index.ts';

/** Undefined if the configuration is invalid. A plan that failed later comes back with `errored` set. */
export async function plan(context: EngineContext, state: State, options: PlanOptions): Promise<Plan | undefined> {
  const { config, schemas, sink } = context;
  const adopted = adoptProviders(state, schemas);
  const inState = storedProviders(adopted);
  const graph = buildGraph(config, schemas, inState, sink);
  if (!graph) return undefined;
  const isWhole = options.mode === 'normal' && options.targets.length + options.excludes.length === 0 && !context.test;
  if (isWhole && !sink.hasErrors) startNeededProviders(context.providers, graph, inState);
  const recall = new Recall();
  checkProviderReferences(config, sink);
  await validateGraph(context, graph, recall);
  context.stopwatch?.lap('validate');
  const moves = collectMoves(config, sink);
  if (options.mode !== 'destroy') checkRemovedAreGone(config, sink);
  if (sink.hasErrors) return undefined;

  const { stored, origins } = applyMoves(adopted, moves, graph, sink);
  const dependenciesOf = resourceDependencies(graph);
  const targets = options.invoke ?? options.targets;
  const selection = select(graph, { ...options, targets }, dependenciesOf);
  if (selection.isPartial && !options.invoke) warnOfTargeting(sink);
  if (!checkMovesSelected(origins, stored, selection, sink)) return undefined;

  const draft = await settledDraft(context, graph, moves, {
    options,
    stored,
    origins,
    selection,
    dependenciesOf,
    recall,
  });
  if (!draft) return undefined;
  const made = await conclude(draft);
  // A test adds nodes of its own to the graph.
  if (!context.test) PLANNED_GRAPHS.set(made, graph);
  return made;
}

/** Drafts again for as long as deferred objects turn out to need something that the draft would delete. Undefined if a move is wrong. */
async function settledDraft(
  context: EngineContext,
  graph: RefGraph,
  moves: readonly Move[],
  inputs: Omit<DraftInputs, 'heldBack'>,
): Promise<Draft | undefined> {
  const { sink } = context;
  let heldBack: HeldBack = new Map();
  for (;;) {
    const draft = await draftPlan(context, graph, { ...inputs, heldBack });
    if (!sink.hasErrors && !isBareDestroy(draft.inputs)) {
      await checkDeclaredMoves(draft.walk, moves, inputs.selection);
      if (sink.hasErrors) return undefined;
    }
    const more = sink.hasErrors ? [] : blocksToHoldBack(draft);
    if (more.length === 0) return draft;
    heldBack = new Map([...heldBack, ...more]);
  }
}

function warnOfTargeting(sink: Diagnostics): void {
  const detail =
    'This plan leaves part of the configuration out, so it may not show every change that is due. Run a plan without -target or -exclude afterwards.';
  sink.warn('Resource targeting is in effect', detail);
}

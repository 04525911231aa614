import type { Node, RefGraph } from '../../eval/index.ts';
import type { EngineContext } from '../context.ts';
import { endFinishedProviders } from '../provider-lifetimes.ts';
import { Walk, type WalkRules } from '../walk.ts';
import { planDestroyTriggers, planTriggers } from './actions.ts';
import { planBlock } from './block.ts';
import { deferOpenModules } from './deferral.ts';
import { Draft, type DraftInputs } from './draft.ts';
import { planGenerated } from './generate.ts';
import { registerImports } from './import-blocks.ts';
import { checkImportsLanded } from './imports.ts';
import { planInvoked } from './invoked.ts';
import { checkProvisionersCanRun } from './provisioners.ts';
import { planDestroy, planUndeclared } from './removal.ts';
import { hideStoredKeys } from './hide-keys.ts';

/** One walk over the configuration and the state, which notes every change in a draft. */
export async function draftPlan(context: EngineContext, graph: RefGraph, inputs: DraftInputs): Promise<Draft> {
  const { options } = inputs;
  const walk = new Walk(
    context,
    graph,
    walkRules(inputs, () => draft),
  );
  const draft: Draft = new Draft(walk, inputs);
  hideStoredKeys(draft, inputs.stored.instances());
  await walk.run(async () => {
    await planBlocksAndOrphans(draft);
    await planGenerated(draft);
    if (context.sink.hasErrors) return;
    if (options.mode === 'destroy') await planDestroy(draft);
    await planDestroyTriggers(draft);
    await deferOpenModules(draft);
    await planInvoked(draft, options.invoke ?? []);
    await checkImportsLanded(draft);
    await checkProvisionersCanRun(draft);
  });
  return draft;
}

function walkRules(inputs: DraftInputs, draft: () => Draft): WalkRules {
  const { options, recall } = inputs;
  const { mode } = options;
  const conditions = mode === 'normal' ? 'error' : mode === 'destroy' ? 'skip' : 'warning';
  return {
    variables: options.variables,
    unknownExpansion: mode !== 'normal' ? 'tolerate' : options.allowDeferral ? 'defer' : 'error',
    conditions: { resource: conditions, output: conditions, variable: isBareDestroy(inputs) ? 'skip' : 'error' },
    assertions: mode === 'destroy' ? 'skip' : 'preview',
    planTimestamp: options.timestamp,
    recall,
    resource: (node, module) => planBlock(draft(), node, module),
    visit(node, module, status) {
      if (status === 'ok' && node.kind === 'import') return registerImports(draft(), node, module);
      if (status === 'ok' && node.kind === 'trigger') return planTriggers(draft(), node, module);
      return Promise.resolve(true);
    },
  };
}

async function planBlocksAndOrphans(draft: Draft): Promise<void> {
  const { walk, options } = draft;
  const isWanted = wantedNodes(draft);
  const undeclared = planUndeclared(draft);
  // An import without a block belongs to no user, and a destroy has its work still to come.
  if (options.mode !== 'destroy' && options.generateConfigOut === undefined) {
    endFinishedProviders(walk, (_, users) => Promise.all([undeclared, walk.evaluator.run(users.filter(isWanted))]));
  }
  await Promise.all([undeclared, walk.evaluateAll(isWanted)]);
}

/** A destroy with nothing to refresh. */
export function isBareDestroy({ options, stored }: DraftInputs): boolean {
  return options.mode === 'destroy' && (options.refresh === 'none' || stored.size === 0);
}

/** A destroy evaluates the configuration only to refresh, and for what its providers need. */
function wantedNodes({ walk: { graph }, options, inputs }: Draft): (node: Node) => boolean {
  const { mode } = options;
  const isRootVariable = (node: Node): boolean =>
    node.config === graph.root && (node.kind === 'variable' || node.kind === 'validation');
  const isLazy = isBareDestroy(inputs);
  // An import's id may be a secret that the objects hold.
  const isPlainImport = (node: Node): boolean =>
    mode === 'destroy' && node.kind === 'import' && inputs.dependenciesOf(node).length === 0;
  return (node) =>
    isRootVariable(node) ||
    isPlainImport(node) ||
    (!isLazy && inputs.selection.hasNode(node) && (mode !== 'destroy' || node.kind === 'resource'));
}

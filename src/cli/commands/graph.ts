import { withEngine } from '../../app/operation/engine.ts';
import { loadForOperation } from '../../app/operation/operation.ts';
import { savedConfig, decodePlanFile } from '../../app/operation/saved-plans.ts';
import { withState } from '../../app/state/access.ts';
import { Failure } from '../../base/index.ts';
import { dependencyGraph } from '../../core/engine/index.ts';
import { graphDot, graphMermaid, graphSvg } from '../../views/index.ts';
import { defineCommand } from '../command.ts';
import { readPlanFile } from '../file-arguments.ts';
import { VARS } from '../flag-groups.ts';
import { choiceFlag, switchFlag, textFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';

const TYPES = ['plan', 'plan-refresh-only', 'plan-destroy', 'apply'] as const;
const WRITERS = { dot: graphDot, mermaid: graphMermaid, svg: graphSvg };

export const command = defineCommand({
  description: 'Prints what depends on what. By default it shows only resources, without the arrows that others imply.',
  printsData: true,
  flags: {
    format: choiceFlag(
      ['dot', 'mermaid', 'svg'],
      'DOT for Graphviz (the default), Mermaid for Markdown, or a finished picture.',
    ),
    type: textFlag('TYPE', `Show variables, locals, outputs and providers too, for one of: ${TYPES.join(', ')}.`),
    plan: textFlag('FILE', 'Show the changes of this saved plan. Implies -type=apply.'),
    'draw-cycles': switchFlag('Draw a cycle in red instead of failing on it.'),
    'module-depth': textFlag('N', undefined),
    verbose: switchFlag(undefined),
    ...VARS,
  },
  async run(caller) {
    const { flags, host, given } = caller;
    const root = openRoot(caller);
    const { sink } = root;
    const asked = flags.type ?? (flags.plan === undefined ? undefined : 'apply');
    const type = TYPES.find((one) => one === asked);
    if (asked !== undefined && !type)
      throw new Failure('Unsupported graph type', `-type takes one of: ${TYPES.join(', ')}.`);
    for (const { name } of given.filter((flag) => flag.name === 'module-depth' || flag.name === 'verbose')) {
      sink.warn(
        { code: 'option-has-no-effect', summary: `The -${name} option has no effect` },
        'The graph always covers every module. Use -type=plan for more detail.',
      );
    }
    const saved = flags.plan === undefined ? undefined : await decodePlanFile(root, readPlanFile(host, flags.plan));
    const config = saved ? await savedConfig(root, saved, sink) : await loadForOperation(root, true);
    if (!config || sink.hasErrors) return;
    const needsState = type === 'plan-destroy';
    const state =
      saved?.plan.priorState ??
      (needsState ? await withState(root, { config }, ({ stored }) => stored.state) : undefined);
    await withEngine(root, { config, state, onlySchemas: true }, ({ context }) => {
      const graph = dependencyGraph(context, {
        detail: !type ? 'resources' : needsState ? 'destroy' : 'everything',
        state,
        changes: type === 'apply' ? saved?.plan.changes : undefined,
        secretKeys: saved?.plan.secretKeys,
        allowCycles: flags['draw-cycles'],
      });
      if (graph) host.stdout(WRITERS[flags.format ?? 'dot'](graph));
    });
  },
});

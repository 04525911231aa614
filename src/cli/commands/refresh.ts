import { defineCommand } from '../command.ts';
import { applyPlan } from '../operation/apply-plan.ts';
import { loadForOperation, makePlan, withOperation } from '../operation/operation.ts';
import { planRequest, RUN, SELECT } from '../operation/plan-flags.ts';
import { rootVariables } from '../operation/variables.ts';
import { Project } from '../project/project.ts';
import { runIfRemote } from '../remote/entry.ts';

const ONLY_REFRESH = {
  destroy: false,
  'refresh-only': true,
  refresh: true,
  'minimal-refresh': false,
  replace: [],
  protect: [],
  invoke: [],
  converge: false,
};

export const command = defineCommand({
  description:
    'Brings the state up to date with the real objects, without asking. To review that first, use "loam apply -refresh-only".',
  jsonStream: true,
  flags: { ...SELECT, ...RUN },
  async run(caller) {
    const { flags, host, sink, ui } = caller;
    const project = new Project(host, sink);
    const request = { ...planRequest({ ...flags, ...ONLY_REFRESH }, project), isRefreshCommand: true };
    const config = await loadForOperation(caller, project, true);
    if (!config) return 1;
    const exitCode = await runIfRemote(caller, project, config, request, 'refresh');
    if (exitCode !== undefined) return exitCode;
    await withOperation(caller, project, { config, lockFor: 'OperationTypeRefresh' }, async (operation) => {
      if (!operation.stored.file?.state.size)
        sink.warn('Empty or non-existent state', 'The state tracks no objects, so there is nothing to refresh.');
      const variables = await rootVariables(caller, config.module, 'ask');
      const plan = sink.hasErrors ? undefined : await makePlan(operation, request, variables);
      if (!plan || plan.errored || !(await applyPlan(operation, plan, variables))) return;
      ui.flush();
      operation.view.outputs(operation.stored.file!.state.outputs);
    });
    return sink.hasErrors ? 1 : 0;
  },
});

import { Failure } from '../../base/index.ts';
import { defineCommand } from '../command.ts';
import { switchFlag, textFlag } from '../flags.ts';
import { checkGeneratedFileIsNew, generatedBlocks, writeGeneratedFile } from '../operation/generated-file.ts';
import { loadForOperation, makePlan, withOperation } from '../operation/operation.ts';
import { PLAN, planRequest, RUN } from '../operation/plan-flags.ts';
import { savePlan } from '../operation/saved-plans.ts';
import { rootVariables } from '../operation/variables.ts';
import { Project } from '../project/project.ts';
import { runIfRemote } from '../remote/entry.ts';

export const command = defineCommand({
  description: 'Shows what it would take to make the real objects match the configuration. It changes nothing.',
  jsonStream: true,
  flags: {
    out: textFlag('FILE', 'Save the plan, for "loam apply FILE" to carry out exactly.'),
    summary: switchFlag('Show a line per change, with deletions and replacements first, instead of the diffs.'),
    'detailed-exitcode': switchFlag('Exit with 0 for no changes, 1 for an error and 2 for changes.'),
    'generate-config-out': textFlag('FILE', 'Write a resource block for each import that has none, to this new file.'),
    ...PLAN,
    ...RUN,
  },
  async run(caller) {
    const { flags, host, sink, ui } = caller;
    if (flags.summary && flags.json)
      throw new Failure('Conflicting output options', 'Choose either -summary or -json.');
    const project = new Project(host, sink);
    const generatedFile = flags['generate-config-out'];
    const request = {
      ...planRequest(flags, project),
      generateConfig: generatedFile !== undefined,
      isOnlyShown: !flags.out,
    };
    if (generatedFile !== undefined) checkGeneratedFileIsNew(project, generatedFile);
    const config = await loadForOperation(caller, project, request.mode === 'destroy');
    if (!config) return 1;
    const exitCode = await runIfRemote(caller, project, config, request, 'plan');
    if (exitCode !== undefined) return exitCode;

    const plan = await withOperation(caller, project, { config, lockFor: 'OperationTypePlan' }, async (operation) => {
      const variables = await rootVariables(caller, config.module, 'ask');
      const made = sink.hasErrors ? undefined : await makePlan(operation, request, variables);
      if (!made) return undefined;
      if (flags.out) await savePlan(operation, made, flags.out);
      const generated = generatedBlocks(made);
      if (generatedFile && generated.length > 0) writeGeneratedFile(project, generatedFile, generated);
      operation.view.plan(made, operation.context);
      ui.flush();
      if (made.applyable && !host.env.TF_IN_AUTOMATION) operation.view.nextStep(flags.out);
      return made;
    });
    if (!plan || sink.hasErrors) return 1;
    return flags['detailed-exitcode'] && (plan.applyable || plan.deferred.length > 0) ? 2 : 0;
  },
});

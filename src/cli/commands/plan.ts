import { plan, type PlanCommand, type Planned } from '../../app/plan.ts';
import { Failure } from '../../base/index.ts';
import { defineCommand } from '../command.ts';
import { writeOutputFile } from '../file-arguments.ts';
import { switchFlag, textFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';
import { PLAN, RUN, planRequestOf, runOptionsOf } from '../plan-flags.ts';
import { RECURSIVE, recursiveSelection } from '../root-flags.ts';

export const command = defineCommand({
  usage: '[DIR...]',
  maxArgs: Infinity,
  description: 'Shows what it would take to make the real objects match the configuration. It changes nothing.',
  jsonStream: true,
  flags: {
    out: textFlag('FILE', 'Save the plan, for "loam apply FILE" to carry out exactly.'),
    summary: switchFlag('Show a line per change, with deletions and replacements first, instead of the diffs.'),
    'detailed-exitcode': switchFlag('Exit with 0 for no changes, 1 for an error and 2 for changes.'),
    'generate-config-out': textFlag('FILE', 'Write a resource block for each import that has none, to this new file.'),
    'write-moves': switchFlag(
      'Write the moved blocks that the plan suggests, to moved.tf in the module where each belongs.',
    ),
    ...PLAN,
    ...RUN,
    ...RECURSIVE,
  },
  async run(invocation) {
    const { flags, host, ui } = invocation;
    const { out } = flags;
    if (flags.summary && flags.json)
      throw new Failure('Conflicting output options', 'Choose either -summary or -json.');
    if (flags['write-moves'] && out)
      throw new Failure(
        'Conflicting options',
        'The saved plan would lack the moves. Write them first, and then plan with -out.',
      );
    const selection = recursiveSelection(invocation);
    const request: PlanCommand = {
      ...planRequestOf(invocation),
      ...runOptionsOf(invocation),
      writeMoves: flags['write-moves'],
      generateConfigOut: flags['generate-config-out'] || undefined,
      // A plan holds the state's secrets, so a new file is its owner's alone.
      save: out ? (bytes) => writeOutputFile(host, out, bytes, 'Failed to write plan file', 0o600) : undefined,
    };
    const root = openRoot(invocation);
    const planned: Planned | undefined = await (selection
      ? (await import('../../app/roots/plan-roots.ts')).planRoots(root, selection, request)
      : plan(root, request));
    if (!planned) return 1;
    ui.flush();
    if (!planned.local && out) ui.log(`\nSaved the plan to: ${out}`);
    if (planned.local?.plan.applyable && !flags['write-moves'] && !host.env.TF_IN_AUTOMATION) ui.view.nextStep(out);
    return flags['detailed-exitcode'] && planned.hasChanges ? 2 : 0;
  },
});

import { why, whySaved, type Explanation } from '../../app/why.ts';
import { Failure, printable } from '../../base/index.ts';
import { isPlanBundle } from '../../model/plan/index.ts';
import { causesText } from '../../views/index.ts';
import { defineCommand } from '../command.ts';
import { readPlanFile } from '../file-arguments.ts';
import { INPUT, LOCK, VARS } from '../flag-groups.ts';
import { textFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';
import { PLANNING, RUN, planRequestOf } from '../plan-flags.ts';
import { RECURSIVE, recursiveSelection } from '../root-flags.ts';

// A plan that a guard would refuse is just the one to explain.
const NO_GUARDS = { protect: [], 'allow-destroy': [], policies: [], 'override-policy': [], lint: [] };
const SINCE = textFlag('COMMIT', 'The commit that was last applied, so that git can tell which line was edited.');
const FLAGS = { since: SINCE, ...PLANNING, ...VARS, ...INPUT, ...LOCK, parallelism: RUN.parallelism, ...RECURSIVE };

export const command = defineCommand({
  usage: 'ADDRESS [PLANFILE | DIR...]',
  description:
    'Traces a planned change back to its first causes, with files and lines. ADDRESS is an instance, a resource, a module, a pattern or output.NAME. Without a saved plan it makes one, and changes nothing.',
  minArgs: 1,
  maxArgs: Infinity,
  flags: FLAGS,
  async run(invocation) {
    const { host, ui, flags, given, args } = invocation;
    const [address = '', path] = args.slice(0, flags.recursive ? 1 : 2);
    const selection = recursiveSelection(invocation, args.slice(flags.recursive ? 1 : 2));
    const misplaced = path !== undefined && given.find(({ name }) => name in PLANNING);
    if (misplaced)
      throw new Failure(
        'Conflicting options',
        `-${misplaced.name} shapes a new plan, and ${path} is made already. Leave out one of them.`,
      );
    const root = openRoot(invocation);
    const request = planRequestOf({ ...invocation, flags: { ...flags, ...NO_GUARDS } });
    const planning = { ...request, parallelism: flags.parallelism };
    const file = path === undefined ? undefined : readPlanFile(host, path);
    const show = ({ causes, plan, schemas }: Explanation): void =>
      host.stdout(causesText(causes, plan, { schemas, colors: ui.colors }));
    if (selection || (file && isPlanBundle(file.bytes))) {
      const { whyInBundle, whyInRoots } = await import('../../app/roots/why-roots.ts');
      for (const found of await (selection
        ? whyInRoots(root, address, selection, planning, flags.since)
        : whyInBundle(root, address, file!, flags.since))) {
        ui.print(ui.colors.bold(ui.colors.cyan(`Root module ${printable(found.name)}`)));
        show(found);
      }
      return;
    }
    const found = await (file ? whySaved(root, address, file, flags.since) : why(root, address, planning, flags.since));
    if (found) show(found);
  },
});

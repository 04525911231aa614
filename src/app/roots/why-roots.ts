import { entryOf } from '../../base/index.ts';
import { explain, REPLACEMENTS, type Cause, type FindEdits, type Question } from '../../core/engine/index.ts';
import { parseSelector } from '../../model/addrs/index.ts';
import type { BundledRoot } from '../../model/plan/index.ts';
import { parseOrFail, parseAddress } from '../addresses.ts';
import type { AppEvent } from '../events.ts';
import { gitEdits } from '../git-edits.ts';
import type { PlanFile } from '../operation/saved-plans.ts';
import type { PlanCommand } from '../plan.ts';
import { RootModule } from '../root/root-module.ts';
import type { Explanation } from '../why.ts';
import { planRoots } from './plan-roots.ts';
import { relocateRange } from './relocate.ts';
import { readBundle, withBundled } from './saved-roots.ts';
import { type RootSelection, sharingSchemas } from './selection.ts';

/** Makes a recursive plan, and explains it. Only its errors are shown. */
export async function whyInRoots(
  here: RootModule,
  address: string,
  selection: RootSelection,
  request: PlanCommand,
  since: string | undefined,
): Promise<(Explanation & { name: string })[]> {
  const notify = (event: AppEvent): void => void (event.type === 'diagnostic' && here.sink.add(event.diagnostic));
  let bytes: Uint8Array | undefined;
  // A plan that a guard rail would refuse is just the one to explain.
  const quiet = new RootModule({ ...here.session, notify }, here.dir, here.options);
  const planned = await planRoots(quiet, selection, { ...request, protect: [], save: (saved) => (bytes = saved) });
  return planned && bytes ? whyInBundle(here, address, { name: 'the plan', bytes }, since) : [];
}

/** Explains an address in every root module that has it, and follows reads into the root modules upstream. */
export async function whyInBundle(
  here: RootModule,
  address: string,
  file: PlanFile,
  since: string | undefined,
): Promise<(Explanation & { name: string })[]> {
  const selector = parseOrFail(parseSelector, address, 'Invalid address');
  const outer = sharingSchemas(here);
  const { roots, explainIn } = bundleExplainer(outer, file, (path) => gitEdits(outer, path, since));
  const found = [];
  for (const root of roots) {
    const explanation = await explainIn(root, selector);
    if (explanation?.causes.length) found.push({ ...explanation, name: root.name });
  }
  if (found.length === 0 && !outer.sink.hasErrors)
    outer.sink.error(
      'Address is not in the plan',
      `No root module has anything at ${selector.id}. To list the changes, add -summary to the plan.`,
    );
  return found;
}

/** The cause of each replacement, by the name of its root module. */
export async function replacementsInBundle(here: RootModule, file: PlanFile): Promise<Map<string, readonly Cause[]>> {
  const { roots, explainIn } = bundleExplainer(sharingSchemas(here), file);
  const causes = new Map<string, readonly Cause[]>();
  for (const root of roots) causes.set(root.name, (await explainIn(root, REPLACEMENTS))?.causes ?? []);
  return causes;
}

function bundleExplainer(outer: RootModule, file: PlanFile, editsIn?: (path: string) => FindEdits) {
  const roots = new Map(readBundle(file).roots.map((root) => [root.name, root]));
  const known = new Map<string, Promise<Explanation | undefined>>();

  const explainIn = (root: BundledRoot, asked: Question): Promise<Explanation | undefined> =>
    entryOf(known, `${root.name} ${asked.id}`, () =>
      withBundled(outer, file, root, async ({ plan }, context) => {
        const causes = await explain(context, plan, asked, {
          ofUpstream: (read, output) => ofUpstream(roots.get(root.sources.get(read.id) ?? ''), output),
          findEdits: editsIn?.(root.path),
        });
        return { causes: causes.map(inFolder(root.path)), plan, schemas: context.schemas };
      }),
    );
  const ofUpstream = async (
    upstream: BundledRoot | undefined,
    output: string | undefined,
  ): Promise<Cause[] | undefined> => {
    if (!upstream) return undefined;
    const outputs = (await withBundled(outer, file, upstream, ({ plan }) => plan.outputs)) ?? [];
    const causes: Cause[] = [];
    for (const { name } of outputs.filter((one) => one.action !== 'no-op' && one.name === (output ?? one.name))) {
      const because = (await explainIn(upstream, parseAddress(`output.${name}`, 'Invalid address')))?.causes;
      causes.push({ subject: `in ${upstream.name}`, because, isInOtherRoot: true });
    }
    return causes;
  };
  return { roots: [...roots.values()], explainIn };
}

/** Makes each place start from where the command runs. A cause that is reached twice stays one object. */
function inFolder(path: string): (cause: Cause) => Cause {
  const moved = new Map<Cause, Cause>();
  const move = (cause: Cause): Cause =>
    cause.isInOtherRoot
      ? cause
      : entryOf(moved, cause, () => ({
          ...cause,
          range: cause.range && relocateRange(path, cause.range),
          because: cause.because?.map(move),
        }));
  return move;
}

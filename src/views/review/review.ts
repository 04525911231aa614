import type { SavedRoot, SavedRoots } from '../../app/root-reports.ts';
import { plural } from '../../base/index.ts';
import { type Cause, type EngineContext, directDependencies, explain, REPLACEMENTS } from '../../core/engine/index.ts';
import type { SavedPlan } from '../../model/plan/index.ts';
import { COLORS } from '../colors.ts';
import { type PlanTextOptions, planText } from '../plan-text.ts';
import { rootsPlanText } from '../roots-text.ts';
import { wrapText } from '../wrap.ts';
import { reviewOf, reviewOfRoots } from './entries.ts';
import type { Entry } from './entry.ts';
import { planMarkdown } from './markdown.ts';
import { isProblem, problemEntries } from './problems.ts';
import { planSummary } from './summary.ts';

/** GitHub takes comments of up to 65,536 characters. */
export const DEFAULT_COMMENT_BYTES = 65_000;

export interface ReviewOptions extends Omit<PlanTextOptions, 'schemas'> {
  readonly format?: 'text' | 'summary' | 'markdown' | 'html' | undefined;
  /** The most that the Markdown may take. */
  readonly maxBytes?: number | undefined;
}

/** A saved plan in one of the forms that people read. */
export async function reviewText(saved: SavedPlan, context: EngineContext, options: ReviewOptions): Promise<string> {
  const { format, maxBytes = DEFAULT_COMMENT_BYTES } = options;
  const { schemas } = context;
  const { plan, workspace, diagnostics } = saved;
  const record = { config: context.config, diagnostics };
  if (format === 'markdown') return planMarkdown(reviewOf(plan, { schemas, colors: COLORS }, record), maxBytes);
  if (format === 'html') {
    const about = {
      subject: `Workspace ${workspace}`,
      timestamp: plan.timestamp,
      dependencies: directDependencies(context, plan),
    };
    const causes = await explain(context, plan, REPLACEMENTS);
    return (await import('./page.ts')).planPage(
      reviewOf(plan, { schemas, colors: COLORS }, { ...record, causes }),
      about,
    );
  }
  const problems = problemEntries(diagnostics ?? []);
  return (
    (format === 'summary' ? planSummary : planText)(plan, { ...options, schemas }) + problemsText(problems, options)
  );
}

/** The same for the saved plan of many root modules. The page needs the `causes` of each one's replacements. */
export async function rootsReviewText(
  bundle: SavedRoots,
  options: ReviewOptions,
  causes?: ReadonlyMap<string, readonly Cause[]>,
): Promise<string> {
  const { format, maxBytes = DEFAULT_COMMENT_BYTES } = options;
  const { roots, errored } = bundle;
  const recorded = roots.map((root) => ({
    ...root,
    record: root.planned && { ...root.planned, causes: causes?.get(root.name) },
  }));
  const review = reviewOfRoots(recorded, COLORS, bundle);
  if (format === 'markdown') return planMarkdown(review, maxBytes);
  if (format !== 'html') {
    const text = rootsPlanText(roots, { ...options, summary: format === 'summary' }, errored);
    return text + problemsText(review.entries.filter(isProblem), options);
  }
  const timestamp = roots.find(({ planned }) => planned)?.planned!.plan.timestamp ?? '';
  const about = { subject: plural(roots.length, 'root module'), timestamp, dependencies: dependenciesAcross(roots) };
  return (await import('./page.ts')).planPage(review, about);
}

/** The plain text is Terraform's, which has no warnings. It promises the errors, though. */
function problemsText(problems: readonly Entry[], { colors, columns, format }: ReviewOptions): string {
  const shown = problems.filter(({ kind }) => kind === 'error' || format === 'summary');
  const texts = shown.map(({ kind, address, note, diff }) => {
    const heading = colors.bold(`${kind === 'error' ? colors.red('Error:') : colors.yellow('Warning:')} ${address}`);
    return `\n${heading}\n${note && `  ${note}\n`}${diff ? `\n${wrapText(diff(), columns - 1)}` : ''}`;
  });
  return texts.join('');
}

/** A read that waits for another root module needs the blocks that change there. */
function dependenciesAcross(roots: readonly SavedRoot[]): Map<string, string[]> {
  const changesOf = new Map(roots.map(({ name, planned }) => [name, planned?.plan.changes ?? []]));
  const all = new Map<string, string[]>();
  for (const { name, planned, sources } of roots) {
    for (const [id, needs] of planned?.dependencies ?? [])
      all.set(
        `${name}: ${id}`,
        needs.map((need) => `${name}: ${need}`),
      );
    for (const { addr } of changesOf.get(name)!.filter((change) => sources.has(change.addr.id))) {
      const source = sources.get(addr.id)!;
      const changed = changesOf
        .get(source)!
        .flatMap((change) => (change.action === 'no-op' ? [] : `${source}: ${change.addr.blockId}`));
      all.set(`${name}: ${addr.blockId}`, [...new Set([...(all.get(`${name}: ${addr.blockId}`) ?? []), ...changed])]);
    }
  }
  return all;
}

// What people see of a run over many root modules.
import type { RootReport } from '../app/root-reports.ts';
import { printable, plural, printableLine } from '../base/index.ts';
import { type Plan, countChanges } from '../model/plan/index.ts';
import type { Colors } from './colors.ts';
import { type PlanTextOptions, planText } from './plan-text.ts';
import { withWorkspace } from './review/entries.ts';
import { planSummary } from './review/summary.ts';
import { planTotals, countAllChanges } from './totals.ts';

interface RootsTextOptions extends Omit<PlanTextOptions, 'schemas'> {
  /** A line per change, in place of the diffs. */
  readonly summary?: boolean | undefined;
}

type PlannedRoot = Omit<RootReport, 'status'> & Partial<Pick<RootReport, 'status'>>;

/** Each plan that has changes under its name, then a table of all, and the total. */
export function rootsPlanText(
  roots: readonly PlannedRoot[],
  options: RootsTextOptions,
  hasFailed: boolean = roots.some(({ status }) => status === 'failed'),
): string {
  const { colors, summary } = options;
  if (roots.length === 0) return '\nNo root module is selected.\n';
  const plans = roots.flatMap(({ planned }) => planned?.plan ?? []);
  const sections = roots.flatMap(({ name, planned }) => {
    if (!planned || !hasWork(planned.plan)) return [];
    const text = (summary ? planSummary : planText)(planned.plan, { ...options, schemas: planned.schemas });
    return `\n${colors.bold(colors.cyan(`Root module ${printable(withWorkspace(name, planned.workspace))}`))}\n${text}`;
  });
  const changing = plans.filter(hasWork).length;
  const total = hasFailed
    ? 'Planning failed, so nothing can be applied.'
    : changing === 0
      ? 'No changes. Your infrastructure matches the configuration.'
      : `Total for ${plural(changing, 'root module')}: ${planTotals(countAllChanges(plans))}`;
  const rows = roots.map((root) => [
    withWorkspace(root.name, root.planned?.workspace),
    planWords(root),
    root.dependsOn.join(', '),
  ]);
  return `${sections.join('')}\n${tableText(['ROOT MODULE', 'PLAN', 'AFTER'], rows)}\n${colors.bold(total)}\n`;
}

export function rootsOutcomeText(roots: readonly RootReport[], isApply: boolean): string {
  const rows = roots.map(({ name, status, reason }) => [name, reason ? `${status}: ${reason}` : status]);
  const isWhole = roots.every(({ status }) => !['failed', 'skipped', 'waiting'].includes(status));
  return `\n${tableText(['ROOT MODULE', 'RESULT'], rows)}${isWhole || !isApply ? '' : '\nWhat was applied is stored. A new plan and apply with -recursive does the rest.\n'}`;
}

function hasWork({ applyable, deferred, errored, changes }: Plan): boolean {
  return applyable || deferred.length > 0 || (errored && changes.some(({ action }) => action !== 'no-op'));
}

function planWords({ status, reason, planned }: PlannedRoot): string {
  if (status === 'failed' || planned?.plan.errored) return 'failed';
  if (!planned) return `not planned: ${reason}`;
  return hasWork(planned.plan) ? planTotals(countChanges(planned.plan)) : 'no changes';
}

export function tableText(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const cells = [header, ...rows].map((row) => row.map(printableLine));
  const widths = header.map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]!.length), 0));
  return cells
    .map(
      (row) =>
        `${row
          .map((cell, column) => cell.padEnd(widths[column]!))
          .join('   ')
          .trimEnd()}\n`,
    )
    .join('');
}

/** Lines of many root modules are mixed, so each says whose it is. */
export function prefixed(name: string, text: string, { gray }: Colors): string {
  const lines = text.split('\n').filter((line) => line.replace(/\x1b\[\d+m/g, '') !== '');
  return lines.map((line) => `${gray(`[${printable(name)}]`)} ${line}\n`).join('');
}

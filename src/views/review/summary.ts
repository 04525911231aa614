import { groupBy } from '../../base/index.ts';
import type { Plan } from '../../model/plan/index.ts';
import type { Colors } from '../colors.ts';
import type { PlanTextOptions } from '../plan-text.ts';
import { renameText } from '../rename-text.ts';
import { reviewOf } from './entries.ts';
import { KIND_TITLES, type Entry, type Review } from './entry.ts';

/** A line per change, by action and then by module, with deletions and replacements first. */
export function planSummary(plan: Plan, options: PlanTextOptions): string {
  return summaryText(reviewOf(plan, options), options.colors) + renameText(plan, options.columns);
}

function summaryText({ headline, caveats, entries }: Review, colors: Colors): string {
  const sections = Array.from(
    groupBy(entries, ({ kind }) => kind),
    ([kind, ofKind]) => {
      const modules = Array.from(
        groupBy(ofKind, ({ module }) => module),
        ([module, inside]) => {
          const heading = module === '' ? '' : `  ${colors.gray(`in ${module}:`)}\n`;
          return heading + inside.map((entry) => line(entry, colors)).join('');
        },
      );
      return `\n${colors.bold(`${KIND_TITLES[kind]} (${ofKind.length})`)}\n${modules.join('')}`;
    },
  );
  const closing = [colors.bold(headline), ...caveats].join('\n');
  return `${sections.join('')}\n${closing}\n`;
}

function line({ symbol, address, note }: Entry, { red, green, yellow, cyan, gray }: Colors): string {
  const paint =
    symbol.includes('-') || symbol.includes('.') ? red : symbol === '+' ? green : symbol === '~' ? yellow : cyan;
  return `  ${paint(symbol.padStart(3))} ${address}${note && `  ${gray(`(${note})`)}`}\n`;
}

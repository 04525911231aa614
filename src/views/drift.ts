// What was changed outside, in one root module or many.
import { plural } from '../base/index.ts';
import type { Json } from '../language/values/index.ts';
import { withoutSecretKeys } from '../model/addrs/index.ts';
import { type Plan, changedAttributes } from '../model/plan/index.ts';
import { type Colors, COLORS } from './colors.ts';
import { reviewOf, reviewOfRoots } from './review/entries.ts';
import type { Review } from './review/entry.ts';
import { planMarkdown } from './review/markdown.ts';
import { DEFAULT_COMMENT_BYTES } from './review/review.ts';
import type { Schemas } from './view.ts';

export interface DriftedRoot {
  /** Absent outside a recursive command. */
  readonly name?: string | undefined;
  readonly plan: Plan;
  readonly schemas: Schemas;
}

export function driftText(roots: readonly DriftedRoot[], colors: Colors): string {
  const review = driftReview(roots, colors);
  const sections = review.entries.map(({ address, diff }) => `${colors.bold(address)}\n${diff?.() ?? ''}\n`);
  return `${sections.join('')}${colors.bold(review.headline)}\n`;
}

export function driftMarkdown(roots: readonly DriftedRoot[]): string {
  return planMarkdown(driftReview(roots, COLORS), DEFAULT_COMMENT_BYTES);
}

/** It names attributes and gives no values, so it is safe in a log. */
export function driftJson(roots: readonly DriftedRoot[]): Json {
  const drift = roots.flatMap(({ name, plan }) =>
    plan.drift.map((change) => ({
      root_module: name,
      address: withoutSecretKeys(change.addr.id, plan.secretKeys ?? []),
      action: change.action,
      attributes: change.action === 'update' ? changedAttributes(change) : [],
    })),
  );
  return { format_version: '1.0', drift };
}

function driftReview(roots: readonly DriftedRoot[], colors: Colors): Review {
  const [only] = roots;
  const { entries } =
    only && only.name === undefined
      ? reviewOf(only.plan, { schemas: only.schemas, colors })
      : reviewOfRoots(
          roots.map((root) => ({ name: root.name!, planned: root })),
          colors,
        );
  const count = roots.reduce((sum, { plan }) => sum + plan.drift.length, 0);
  return {
    headline: count === 0 ? 'Nothing was changed outside.' : `Changed outside: ${plural(count, 'object')}.`,
    caveats: [],
    entries,
    moved: '',
  };
}

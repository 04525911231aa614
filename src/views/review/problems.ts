// Errors, failed checks and warnings, as entries of a review.
import { groupBy, plural, printable, printableLine } from '../../base/index.ts';
import type { Plan, SavedDiagnostic } from '../../model/plan/index.ts';
import { withoutSecretKeys } from '../../model/addrs/index.ts';
import type { Entry } from './entry.ts';

const MOST_PLACES = 20;
const NOUNS = { error: 'error', check: 'failed check', warning: 'warning' } as const;

/** Those with the same words are one entry, as when every instance of a block uses a deprecated argument. */
export function problemEntries(diagnostics: readonly SavedDiagnostic[]): Entry[] {
  const groups = groupBy(diagnostics, ({ severity, summary, detail }) => JSON.stringify([severity, summary, detail]));
  return Array.from(groups.values(), (group) => {
    const { severity, summary, detail, failed } = group[0]!;
    const places = group
      .map((one) => [one.address ?? one.failed, one.place].filter(Boolean).join(' at '))
      .filter(Boolean);
    const list = places.length > 1 ? places.slice(0, MOST_PLACES) : [];
    if (places.length > MOST_PLACES) list.push(`and ${places.length - MOST_PLACES} more`);
    const text = [detail || summary, list.join('\n')].filter(Boolean).join('\n\n');
    return {
      kind: severity === 'error' ? 'error' : failed ? 'check' : 'warning',
      symbol: '!',
      address: printableLine(summary),
      module: '',
      note: printableLine(places.length > 1 ? `${places[0]} and ${places.length - 1} more` : (places[0] ?? '')),
      diff: () => `${printable(text)}\n`,
    };
  });
}

/** For a plan without diagnostics. Its own record of a check's message may hold a secret, so that is left out. */
export function failedCheckEntries({ checks, secretKeys }: Plan): Entry[] {
  return checks
    .flatMap(({ objects }) => objects.filter(({ status }) => status === 'fail' || status === 'error'))
    .map(({ addr }) => ({
      kind: 'check',
      symbol: '!',
      address: printableLine(withoutSecretKeys(addr, secretKeys)),
      module: '',
      note: 'its condition does not hold',
    }));
}

export function isProblem({ kind }: Entry): boolean {
  return kind in NOUNS;
}

/** Like "Planning reported 1 error and 2 warnings." */
export function problemCount(entries: readonly Entry[]): string[] {
  const groups = groupBy(entries, ({ kind }): string => kind);
  const counts = Object.entries(NOUNS).flatMap(([kind, noun]) =>
    groups.has(kind) ? plural(groups.get(kind)!.length, noun) : [],
  );
  return counts.length > 0 ? [`Planning reported ${counts.join(', ').replace(/, (?!.*,)/, ' and ')}.`] : [];
}

// What guard rails and policies did to a plan.
import { printableLine } from '../base/index.ts';
import type { Json } from '../language/values/index.ts';
import type { Plan, Verdict } from '../model/plan/index.ts';

export interface GuardNote {
  readonly kind: 'policy' | 'rail';
  readonly address: string;
  /** It never holds a value. */
  readonly note: string;
  /** A policy's own words. */
  readonly message?: string | undefined;
}

const MOST_PRINTED = 50;
const RESULTS: Record<Verdict['result'], string> = {
  deny: 'fails',
  overridden: 'fails, overridden:',
  unknown: 'is judged after the apply by',
  allow: 'passes',
};

/** Failures come first. */
export function guardNotes({ verdicts = [], allowedDeletions = [], changes }: Plan): GuardNote[] {
  const rail = (address: string, note: string): GuardNote => ({ kind: 'rail', address, note });
  const notes = [
    ...Object.keys(RESULTS).flatMap((result) =>
      verdicts.filter((verdict) => verdict.result === result).map(verdictNote),
    ),
    ...allowedDeletions.map((address) => rail(address, 'protected, but -allow-destroy lets it be destroyed')),
    ...changes.flatMap(({ addr, ignored }) =>
      ignored ? rail(addr.id, `loam.hcl ignores a change to ${ignored.join(', ')}`) : [],
    ),
  ];
  return notes.map(({ kind, address, note, message }) => ({
    kind,
    address: printableLine(address),
    note: printableLine(note),
    message: message && printableLine(message),
  }));
}

function verdictNote(verdict: Verdict): GuardNote {
  return { kind: 'policy', address: verdict.address, note: verdictText(verdict), message: verdict.message };
}

export function verdictText({ policy, level, result, policyPlace, place }: Verdict): string {
  const words = `${RESULTS[result]} the ${level === 'advisory' ? 'advisory ' : ''}policy "${policy}" at ${policyPlace}`;
  return place ? `${words}; declared at ${place}` : words;
}

export function verdictJson({ policyPlace, ...rest }: Verdict): Json {
  return { ...rest, policy_place: policyPlace };
}

export function guardNotesText(plan: Plan): string {
  const lines = guardNotes(plan).map(
    ({ address, note, message }) => `  # ${address}: ${note}\n${message ? `    # ${message}\n` : ''}`,
  );
  if (lines.length > MOST_PRINTED)
    lines.push(`  # and ${lines.splice(MOST_PRINTED).length} more, which -summary lists\n`);
  return lines.length > 0 ? `\nGuard rails:\n${lines.join('')}` : '';
}

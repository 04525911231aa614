// When nothing is known to have changed, something was edited. This ranks the lines at which that may have happened.
import { describeRange, type Range } from '../../../base/index.ts';
import { containsSecret, type Value } from '../../../language/values/index.ts';
import { likeliest, type Cause } from './cause.ts';
import { textOf } from './edits.ts';

/** A value's old and new words. Both are empty if they are secret or unknown. */
export interface Clue {
  readonly before: string;
  readonly after: string;
  /** It has fewer members than it had. */
  readonly isRemoval?: boolean | undefined;
}

export const NO_CLUE: Clue = { before: '', after: '' };

export function clueOf(before: Value | undefined, after: Value | undefined): Clue {
  if ([before, after].some((side) => side && containsSecret(side))) return NO_CLUE;
  const sizeOf = (side: Value | undefined): number =>
    !side?.isPresent ? 0 : side.isSequence || side.isMapping ? side.length : 1;
  return {
    before: textOf(before),
    after: textOf(after),
    isRemoval: after?.isKnown !== false && sizeOf(after) < sizeOf(before),
  };
}

/** What version control knows. */
export type FindEdits = (places: readonly { readonly range: Range; readonly isCollection: boolean }[]) =>
  | {
      /** The name of a commit. */
      readonly since: string;
      /** The user has said that this commit is the one that was applied. */
      readonly wasApplied: boolean;
      /** Undefined for a file that the commit does not have. */
      readonly edited: readonly (boolean | undefined)[];
    }
  | undefined;

export interface Means {
  /** The ids of the places that give some other attribute the value that it had: those where an edit would be sure to show, or all. */
  steady(reach: 'faithful' | 'expressions'): Promise<ReadonlySet<string>>;
  /** For each line, how many of the plan's changed attributes an edit of it would explain. */
  explained(): Promise<ReadonlyMap<string, number>>;
  readonly findEdits: FindEdits | undefined;
}

interface Suspect {
  readonly cause: Cause;
  /** The local, input or output that it stands in. Empty for the expression that was asked about. */
  readonly owner: string;
  readonly score: number;
  /** The best score at it or behind it. */
  readonly best: number;
}

/** How well a place fits the change. */
const FIT = { whole: 6, new: 5, near: 4, unseen: 3, collection: 2, reference: 1, far: 0 } as const;
const MOST_NAMED = 3;
const MOST_UNLIKELY = 8;
/** Shorter words turn up in a value by chance. */
const LEAST_TELLING = 3;

/** What is known, or else the likeliest edits, each line once. `here` is the line that the answer hangs from. */
export async function knownOrSuspected(
  causes: readonly Cause[],
  clue: Clue,
  here: Range | undefined,
  means: Means,
): Promise<Cause[]> {
  const found = likeliest(causes);
  if (!found[0]?.isGuess) return found;
  const fitting = fittingSuspects(found, clue);
  const isOpen = distinctLines(fitting).length > 1;
  const explained = isOpen ? await means.explained() : new Map<string, number>();
  const steady = isOpen ? await means.steady('faithful') : new Set<string>();
  const quiet = isOpen ? await means.steady('expressions') : steady;
  const isSteady = ({ cause: { edit } }: Suspect): boolean => edit !== undefined && steady.has(edit.id);
  // A reference that is as it was in one instance may still be new, so it only goes last.
  const possible = fitting.filter((one) => !isSteady(one) || one.cause.edit!.kind === 'reference');
  const rank = (one: Suspect): number =>
    isSteady(one)
      ? -1
      : (explained.get(lineOf(one)) ?? 0) +
        one.score / 10 +
        one.best / 100 -
        Number(quiet.has(one.cause.edit?.id ?? '')) / 1000;
  const ranked = (possible.length > 0 ? possible : fitting).toSorted((a, b) => rank(b) - rank(a));
  const lines = distinctLines(ranked);
  const [only] = lines;
  if (lines.length === 1 && only!.cause.subject === '')
    return [told(only!, here, 'was edited', 'nothing that it reads has changed, so ')];
  return (lines.length > 1 && fromHistory(ranked, here, means)) || named(lines, here);
}

export function fittingLines(causes: readonly Cause[], clue: Clue): Set<string> {
  const found = likeliest(causes);
  return new Set(
    found[0]?.isGuess ? fittingSuspects(found, clue).flatMap((one) => (one.score > FIT.far ? lineOf(one) : [])) : [],
  );
}

/** Words that are new in the value came from where they are written, or by a new way to there. */
function fittingSuspects(guesses: readonly Cause[], clue: Clue): Suspect[] {
  const all = suspectsIn(guesses, clue);
  const telling = all.filter(({ best }) => best >= FIT.new);
  return telling.length > 0 ? telling : all;
}

function named(lines: readonly Suspect[], here: Range | undefined): Cause[] {
  const first = lines.slice(0, MOST_NAMED).map((one) => told(one, here, 'may have been edited'));
  return [...first, ...remainder('less likely', lines.slice(MOST_NAMED))];
}

function fromHistory(ranked: readonly Suspect[], here: Range | undefined, { findEdits }: Means): Cause[] | undefined {
  const written = ranked.filter(({ cause: { edit } }) => edit && !edit.isGiven);
  const answer = findEdits?.(
    written.map(({ cause }) => ({ range: cause.range!, isCollection: cause.edit!.kind === 'collection' })),
  );
  if (!answer) return undefined;
  const verdicts = new Map(written.map((one, at) => [one, answer.edited[at]]));
  const those = (verdict: boolean | undefined): Suspect[] => ranked.filter((one) => verdicts.get(one) === verdict);
  const [edited, open] = [distinctLines(those(true)), distinctLines(those(undefined))];
  if (edited.length + open.length === 0) return undefined;
  const editedLines = new Set(edited.map(lineOf));
  const untouched = answer.wasApplied ? [] : distinctLines(those(false)).filter((one) => !editedLines.has(lineOf(one)));
  return [
    ...edited.map((one) => told(one, here, `was edited since ${answer.since}`)),
    ...named(open, here),
    ...remainder(`or, if ${answer.since} was not yet applied`, untouched),
  ];
}

function told({ cause, owner }: Suspect, here: Range | undefined, verb: string, lead = ''): Cause {
  if (cause.subject !== '') return cause;
  const isHere = here !== undefined && describeRange(here) === describeRange(cause.range!);
  return {
    subject: `${lead}${owner || 'the configuration'} ${verb}${owner ? '' : ' here'}`,
    range: isHere && lead ? undefined : cause.range,
  };
}

function remainder(lead: string, rest: readonly Suspect[]): Cause[] {
  const words = rest.map((one) =>
    one.cause.subject === '' ? lineOf(one) : `${(one.cause.subject as string).split(' ')[0]} at ${lineOf(one)}`,
  );
  const more = words.length > MOST_UNLIKELY ? ` and ${words.length - MOST_UNLIKELY} more` : '';
  return rest.length > 0 ? [{ subject: `${lead}: ${words.slice(0, MOST_UNLIKELY).join(', ')}${more}` }] : [];
}

function lineOf({ cause: { range } }: Suspect): string {
  return range ? describeRange(range) : '';
}

function distinctLines(suspects: readonly Suspect[]): Suspect[] {
  const lines = new Map<string, Suspect>();
  for (const one of suspects) {
    const key = `${lineOf(one)} ${one.cause.subject as string}`;
    if (!lines.has(key)) lines.set(key, one);
  }
  return [...lines.values()];
}

/** The furthest first. */
function suspectsIn(guesses: readonly Cause[], clue: Clue): Suspect[] {
  const suspects: Suspect[] = [];
  const seen = new Map<Cause, number>();
  const fitOfText = textFitter(clue);
  const visit = (cause: Cause, owner: string, inSecret: boolean, inCollection: boolean): number => {
    if (seen.has(cause)) return seen.get(cause)!;
    const { edit, isStep, because = [] } = cause;
    const isSecret = inSecret || cause.isSecret === true;
    const inner = isStep && cause.subject !== 'sensitive()' ? (cause.subject as string) : owner;
    const isCollection = edit?.kind === 'collection';
    const behind = because
      .filter(({ isGuess }) => isGuess)
      .map((one) => visit(one, inner, isSecret, inCollection || isCollection));
    const fitOfCollection = clue.isRemoval && !inCollection ? FIT.new : FIT.collection;
    const score =
      isStep || edit?.kind === 'reference' ? FIT.reference : isCollection ? fitOfCollection : fitOfText(edit?.text);
    const best = behind.reduce((a, b) => Math.max(a, b), score);
    // What holds a new literal is as it was, unless the literal is on its line anyway.
    const isExplained = isCollection && best >= FIT.new && score < FIT.new;
    if (!isStep && !isExplained && !edit?.isUnchanged)
      suspects.push({
        cause: { ...cause, isSecret, because: because.filter(({ isGuess }) => !isGuess) },
        owner,
        score,
        best,
      });
    seen.set(cause, best);
    return best;
  };
  for (const guess of guesses) visit(guess, '', false, false);
  return suspects;
}

/** Judges a literal by where it stands in the new value: in the part that changed, elsewhere, or nowhere. */
function textFitter(clue: Clue): (text: string | undefined) => number {
  const [before, after] = [clue.before.toLowerCase(), clue.after.toLowerCase()];
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [from, to] = [Math.min(head, after.length - tail), Math.max(head, after.length - tail)];
  return (given) => {
    const text = given?.toLowerCase();
    if (!text || !after.includes(text)) return FIT.unseen;
    if (text === after && text.length >= LEAST_TELLING) return FIT.whole;
    if (!before.includes(text) && text.length >= LEAST_TELLING) return FIT.new;
    const at = after.indexOf(text, from - text.length);
    return at >= 0 && at <= to ? FIT.near + (before.includes(text) ? 0 : 0.5) : FIT.far;
  };
}

import type { Range } from '../../../base/index.ts';
import type { Deferral, ResourceChange } from '../../../model/plan/index.ts';
import type { Value } from '../../../language/values/index.ts';

/** One link in the answer to "why?". A cause that is reached twice is the same object. */
export interface Cause {
  readonly subject: string | ResourceChange | Deferral;
  readonly range?: Range | undefined;
  /** With their sensitive marks. */
  readonly before?: Value | undefined;
  readonly after?: Value | undefined;
  /** It feeds a sensitive value, so no value at or below it may be shown. */
  readonly isSecret?: boolean | undefined;
  /** Nothing shows that it has changed, and nothing that it has not. */
  readonly isGuess?: boolean | undefined;
  /** It only passes on what lies behind it. */
  readonly isStep?: boolean | undefined;
  /** For a guess that the text at its range was edited. */
  readonly edit?: Edit | undefined;
  /** What lies below it is in another root module. */
  readonly isInOtherRoot?: boolean | undefined;
  readonly because?: readonly Cause[] | undefined;
}

export interface Edit {
  /** A `reference` is also a call or an operator: all that takes its value from elsewhere. */
  readonly kind: 'literal' | 'collection' | 'reference';
  /** The same for each trace that passes here. */
  readonly id: string;
  /** What a literal gives now. It may be a secret, and is only for comparing. */
  readonly text?: string | undefined;
  /** A variable that is set from outside, so that no edit of its block would show. */
  readonly isGiven?: boolean | undefined;
  readonly isUnchanged?: boolean | undefined;
}

/** Guesses are offered only when nothing is known. */
export function likeliest(causes: readonly Cause[]): Cause[] {
  const distinct = [...new Set(causes)];
  return distinct.some(({ isGuess }) => !isGuess) ? distinct.filter(({ isGuess }) => !isGuess) : distinct;
}

/** A step that only passes on what lies behind it, and is left out when nothing does. */
export function through(
  subject: string,
  range: Range | undefined,
  causes: readonly Cause[],
  isSecret = false,
): Cause[] {
  const because = likeliest(causes);
  return because.length === 0
    ? []
    : [{ subject, range, because, isSecret, isStep: true, isGuess: because[0]!.isGuess }];
}

export async function gathered<T>(
  items: Iterable<T>,
  causesOf: (item: T) => Promise<readonly Cause[]>,
): Promise<Cause[]> {
  const causes: Cause[] = [];
  for (const item of items) for (const cause of await causesOf(item)) causes.push(cause);
  return causes;
}

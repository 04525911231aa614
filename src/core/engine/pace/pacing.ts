import type { Neighbours } from './neighbours.ts';

/** What an object's turn is for. Turns of one kind and block take about as long as each other. */
export type TurnKind = 'refresh' | 'plan' | 'import' | 'read' | 'write' | 'delete';

/** How a run may go beyond first come, first served, with a fixed number at once. */
export interface Pacing {
  /** The kinds of turn that may rise above the parallelism. */
  readonly flexible: ReadonlySet<TurnKind>;
  /** Given if the walks that share it may rise only one at a time. Their flexible turns must not wait for each other. */
  readonly neighbours?: Neighbours | undefined;
  readonly stop: AbortSignal;
  /** In milliseconds. */
  now(): number;
  /** Ends early after an interrupt. */
  pause(ms: number): Promise<void>;
  readonly durations: Durations;
}

/** How long each block's turns took, from one run to the next. */
export interface Durations {
  /** Whether an earlier run noted any. */
  readonly isKnown: boolean;
  /** In milliseconds. Zero if it is not known, or too short to matter. */
  of(kind: TurnKind, blockId: string): number;
  note(kind: TurnKind, blockId: string, ms: number): void;
}

import { DIAGNOSTIC_CODES } from './diagnostic-codes.ts';
import type { Range } from './source.ts';

export type DiagnosticCode = (typeof DIAGNOSTIC_CODES)[keyof typeof DIAGNOSTIC_CODES];

export interface Heading {
  readonly code: DiagnosticCode;
  /** Matches Terraform's wording, because tools parse it. */
  readonly summary: string;
}

/** A summary that has a row in diagnostic-codes.ts, or a code with words that vary. */
export type Summary = keyof typeof DIAGNOSTIC_CODES | Heading;

export function headingOf(summary: Summary): Heading {
  if (typeof summary !== 'string') return { code: summary.code, summary: summary.summary };
  return { code: DIAGNOSTIC_CODES[summary], summary };
}

/** One line under a snippet, like `var.size` + `is 3`. Never quotes a sensitive or ephemeral value. */
export interface ValueNote {
  readonly traversal: string;
  readonly statement: string;
}

export interface Diagnostic extends Heading {
  readonly severity: 'error' | 'warning';
  /** Our own: what happened, and what fixes it. */
  readonly detail: string;
  readonly range?: Range | undefined;
  /** A wider range to show in the snippet. */
  readonly context?: Range | undefined;
  /** The resource instance or provider that it concerns. */
  readonly address?: string | undefined;
  /** In a run over many root modules, the name of the one that it comes from. */
  readonly rootModule?: string | undefined;
  readonly values?: readonly ValueNote[] | undefined;
  /** The file may hold secrets, so its source must not be shown. */
  readonly hideSource?: boolean | undefined;
  /** For a deprecation warning: where the deprecated value came from. */
  readonly deprecationOrigin?: string | undefined;
  /** For a custom condition that does not hold: the object that has it, like `var.size`. A test may expect that. */
  readonly checked?: string | undefined;
  /** For a provider's words: takes out of a text the secrets that the provider was given. */
  readonly redact?: ((text: string) => string) | undefined;
}

/** Where mistakes in a user's input are reported, so that the work can go on and find more. */
export class Diagnostics {
  readonly list: Diagnostic[] = [];
  /** Compare before and after a step to learn whether that step failed. */
  errorCount = 0;
  readonly #onAdd: ((diagnostic: Diagnostic) => void) | undefined;

  constructor(onAdd?: (diagnostic: Diagnostic) => void) {
    this.#onAdd = onAdd;
  }

  get hasErrors(): boolean {
    return this.errorCount > 0;
  }

  add(given: Diagnostic | (Omit<Diagnostic, keyof Heading> & { readonly summary: Summary })): void {
    const diagnostic = 'code' in given ? given : { ...given, ...headingOf(given.summary) };
    this.list.push(diagnostic);
    if (diagnostic.severity === 'error') this.errorCount++;
    this.#onAdd?.(diagnostic);
  }

  addAll(diagnostics: Iterable<Diagnostic>): void {
    for (const diagnostic of diagnostics) this.add(diagnostic);
  }

  error(summary: Summary, detail: string, range?: Range): void {
    this.add({ severity: 'error', summary, detail, range });
  }

  warn(summary: Summary, detail: string, range?: Range): void {
    this.add({ severity: 'warning', summary, detail, range });
  }
}

import type { Json } from '../../language/values/index.ts';
import type { JsonReader } from '../state/index.ts';

/** A warning or an error as a reviewer may see it: without secrets, and without the source, which may hold one. */
export interface SavedDiagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  readonly detail: string;
  readonly address: string | undefined;
  /** Like `main.tf:12`. */
  readonly place: string | undefined;
  /** The object whose condition failed. */
  readonly failed: string | undefined;
}

export function diagnosticsToJson(diagnostics: readonly SavedDiagnostic[]): Json {
  return diagnostics.map((one) => ({ ...one }));
}

/** Undefined for a plan from a release that kept none. */
export function diagnosticsIn(owner: JsonReader): SavedDiagnostic[] | undefined {
  if (owner.raw('diagnostics') === undefined) return undefined;
  return owner.objects('diagnostics').map((one) => ({
    severity: one.text('severity') === 'warning' ? 'warning' : 'error',
    summary: one.text('summary'),
    detail: one.text('detail'),
    address: one.optionalText('address'),
    place: one.optionalText('place'),
    failed: one.optionalText('failed'),
  }));
}

import { type Diagnostic, type Range, type Summary, type DiagnosticCode, headingOf } from '../../base/index.ts';

export type Check =
  | 'configuration'
  | 'lock-file'
  | 'platforms'
  | 'provider-sources'
  | 'child-backend'
  | 'symlinks'
  | 'line-endings'
  | 'data-folder'
  | 'backend';

export interface Finding {
  readonly check: Check;
  readonly summary: Summary;
  readonly problem: string;
  readonly remedy: string;
  /** The path is for a place that has no line. */
  readonly place: Range | string;
  /** Whether `-fix` sets out to mend it. */
  readonly isFixable?: boolean;
  readonly hideSource?: boolean | undefined;
}

export const NEEDS_INSTALLING: readonly DiagnosticCode[] = [
  'module-not-installed',
  'module-source-has-changed',
  'module-version-requirements-have-changed',
  'module-does-not-match-its-lock',
  'unreadable-module-directory',
];

export const RUN_FIX = 'Run "loam doctor -fix".';

export function asDiagnostic({ summary, problem, remedy, place, hideSource }: Finding): Diagnostic {
  const range = typeof place === 'string' ? undefined : place;
  return { severity: 'error', ...headingOf(summary), detail: `${problem}\n\n${remedy}`, range, hideSource };
}

export function findingFrom({ code, summary, detail, range, hideSource }: Diagnostic): Finding {
  const isAboutInstalling = NEEDS_INSTALLING.includes(code);
  const remedy = isAboutInstalling
    ? '"loam get" installs modules alone. Then run doctor again.'
    : 'Mend this, then run doctor again.';
  return {
    check: isAboutInstalling ? 'data-folder' : 'configuration',
    summary: { code, summary },
    problem: detail,
    remedy,
    place: range ?? '.',
    hideSource,
  };
}

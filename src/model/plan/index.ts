export * from './bundle.ts';
export * from './plan.ts';
export * from './saved-plan.ts';
export * from './changed-attributes.ts';
export * from './renames.ts';
export * from './generated.ts';
export type { SavedDiagnostic } from './saved-diagnostics.ts';

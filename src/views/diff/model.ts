import type { Value } from '../../language/values/index.ts';

export type Edit = 'same' | 'create' | 'update' | 'delete';

/** How one value changes, in the shape in which it is drawn. */
export type Diff = Outcome & Shape;

export interface Outcome {
  readonly edit: Edit;
  readonly forcesReplacement: boolean;
}

export type Shape =
  /** A side that is null or absent is undefined. */
  | { readonly kind: 'primitive'; readonly before: Value | undefined; readonly after: Value | undefined }
  /** `isNested` is for the objects and collections of a nested attribute. */
  | { readonly kind: 'object' | 'map'; readonly members: ReadonlyMap<string, Diff>; readonly isNested: boolean }
  | { readonly kind: 'list' | 'set'; readonly items: readonly Diff[]; readonly isNested: boolean }
  | { readonly kind: 'retyped'; readonly before: Diff; readonly after: Diff }
  | { readonly kind: 'unknown'; readonly before: Diff | undefined }
  | { readonly kind: 'sensitive'; readonly content: Edit; readonly was: boolean; readonly is: boolean }
  | { readonly kind: 'write-only'; readonly isSensitive: boolean }
  | {
      readonly kind: 'block';
      readonly attributes: ReadonlyMap<string, Diff>;
      readonly blocks: ReadonlyMap<string, readonly LabelledDiff[]>;
    };

export interface LabelledDiff {
  readonly label: string | undefined;
  readonly diff: Diff;
}

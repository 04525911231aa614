// What the summary, the pull-request comment and the page are made from.
import type { InstanceKey } from '../../model/addrs/index.ts';

/** In the order in which they are listed. */
export const KIND_TITLES = {
  error: 'Errors',
  check: 'Failed checks',
  policy: 'Policies',
  destroy: 'Destroy',
  replace: 'Replace',
  forget: 'Forget',
  warning: 'Warnings',
  update: 'Update',
  create: 'Create',
  import: 'Import',
  move: 'Move',
  read: 'Read',
  invoke: 'Invoke',
  defer: 'Deferred',
  output: 'Outputs',
  drift: 'Changed outside',
  rail: 'Guard rails',
} as const;

export type Kind = keyof typeof KIND_TITLES;

export interface Entry {
  readonly kind: Kind;
  /** What else happens to the object: an update may also import or move it. */
  readonly alsoKinds?: readonly Kind[];
  readonly symbol: string;
  /** For an error or a warning, its summary. */
  readonly address: string;
  /** The module's path, without keys; empty for the root. */
  readonly module: string;
  readonly blockId?: string;
  /** The calls that lead to it, then the block itself. A key may be a secret, so it is only for comparing. */
  readonly steps?: readonly { readonly name: string; readonly key: InstanceKey }[];
  /** One short line, which never holds a value. */
  readonly note: string;
  readonly diff?: () => string;
  /** The diff with nothing folded, and with the values that stay as they are. */
  readonly wholeDiff?: () => string;
  /** As `loam why` tells it. */
  readonly cause?: () => string;
}

/** What a reviewer is shown of one plan, or of the plans of many root modules. */
export interface Review {
  /** Like "Plan: 1 to add, 0 to change, 0 to destroy." */
  readonly headline: string;
  /** What one must know before trusting the list. None holds a user's text. */
  readonly caveats: readonly string[];
  readonly entries: readonly Entry[];
  /** The `moved` blocks that would turn a replacement into a rename. */
  readonly moved: string;
}

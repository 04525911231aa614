// What the plan page's script, in src/views/page, is handed.

export interface PageData {
  readonly kinds: readonly { readonly kind: string; readonly title: string }[];
  readonly entries: readonly PageEntry[];
  readonly blocks: readonly PageBlock[];
}

export interface PageEntry {
  /** The first is the one that it is listed under. */
  readonly kinds: readonly [string, ...string[]];
  readonly symbol: string;
  readonly address: string;
  readonly module: string;
  readonly note: string;
  /** These three have a terminal's colour codes. Those in the user's own text have been spelt out. */
  readonly diff: string;
  /** Absent if the diff leaves nothing out. */
  readonly wholeDiff: string | undefined;
  readonly cause: string | undefined;
  /** Its place in `blocks`. */
  readonly block: number | undefined;
  /** The calls that lead to it, then the block itself. Equal keys have equal numbers, and no key has 0. */
  readonly steps: readonly (readonly [name: string, key: number])[];
}

/** A block that changes, or that lies before or after one which does. */
export interface PageBlock {
  readonly id: string;
  readonly needs: readonly number[];
}

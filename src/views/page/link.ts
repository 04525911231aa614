// What the reader has chosen stands in the page's address, so that a link, Back and a reload all bring it back.
import type { PageEntry } from '../review/page-data.ts';

export interface Choices {
  readonly search: string;
  readonly kinds: readonly string[];
  /** Undefined for all of them. The root module's name is empty. */
  readonly module: string | undefined;
  readonly entry: PageEntry | undefined;
  readonly showsWhole: boolean;
}

/** Typing a word, or holding down a key, is one step back and not twenty. */
export type Gesture = 'typing' | 'stepping' | 'choosing';

export class Link {
  readonly #entries: readonly PageEntry[];
  #last: Gesture = 'choosing';

  constructor(entries: readonly PageEntry[], onChange: () => void) {
    this.#entries = entries;
    addEventListener('hashchange', () => {
      this.#last = 'choosing';
      onChange();
    });
  }

  read(): Choices {
    const fields = new URLSearchParams(location.hash.slice(1));
    return {
      search: fields.get('search') ?? '',
      kinds: fields.getAll('only'),
      module: fields.get('module') ?? undefined,
      entry: this.#named(fields.get('change'))[Number(fields.get('nth'))],
      showsWhole: fields.has('whole'),
    };
  }

  write({ search, kinds, module, entry, showsWhole }: Choices, gesture: Gesture): void {
    const fields = new URLSearchParams(kinds.map((kind) => ['only', kind]));
    if (search) fields.set('search', search);
    if (module !== undefined) fields.set('module', module);
    if (entry) fields.set('change', entry.address);
    // An address may be listed twice, as when it drifted and is updated.
    const nth = entry ? this.#named(entry.address).indexOf(entry) : 0;
    if (nth > 0) fields.set('nth', String(nth));
    if (showsWhole) fields.set('whole', '1');
    const hash = `#${fields}`;
    if (hash === location.hash) return;
    try {
      history[gesture !== 'choosing' && gesture === this.#last ? 'replaceState' : 'pushState'](null, '', hash);
    } catch {
      // A sandboxed frame has no history, and Safari limits how often it is written. The page works without.
    }
    this.#last = gesture;
  }

  #named(address: string | null): PageEntry[] {
    return this.#entries.filter((entry) => entry.address === address);
  }
}

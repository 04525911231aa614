import type { PageData, PageEntry } from '../review/page-data.ts';
import { byId, count, html } from './dom.ts';
import type { Choices, Gesture } from './link.ts';
import { matches } from './search.ts';

const ALL_MODULES = '*';

type Chosen = Pick<Choices, 'search' | 'kinds' | 'module'>;

/** The search box, the module menu and a button for each action. */
export class Filters {
  readonly search = byId<HTMLInputElement>('search');
  readonly #module = byId<HTMLSelectElement>('module');
  readonly #buttons = new Map<string, HTMLElement>();

  constructor({ kinds, entries }: PageData, onChange: (gesture: Gesture) => void) {
    for (const { kind, title } of kinds) {
      const total = html('b', {}, count(entries.filter((entry) => entry.kinds.includes(kind)).length));
      const button = html('button', { type: 'button', class: kind, 'aria-pressed': false }, `${title} `, total);
      button.addEventListener('click', () => {
        button.ariaPressed = String(button.ariaPressed !== 'true');
        onChange('choosing');
      });
      byId('kinds').append(button);
      this.#buttons.set(kind, button);
    }
    const modules = [...new Set(entries.map(({ module }) => module))].sort();
    this.#module.add(new Option('All modules', ALL_MODULES));
    for (const module of modules) this.#module.add(new Option(module || 'Root module', module));
    this.#module.hidden = modules.length < 2;
    this.#module.addEventListener('change', () => onChange('choosing'));
    this.search.addEventListener('input', () => onChange('typing'));
  }

  get chosen(): Chosen {
    return {
      search: this.search.value,
      kinds: [...this.#buttons].filter(([, button]) => button.ariaPressed === 'true').map(([kind]) => kind),
      module: this.#module.value === ALL_MODULES ? undefined : this.#module.value,
    };
  }

  /** A link to another plan may name what this one lacks, which then filters nothing. */
  choose({ search = '', kinds = [], module = ALL_MODULES }: Partial<Chosen>): void {
    this.search.value = search;
    this.#module.value = module;
    if (this.#module.selectedIndex < 0) this.#module.value = ALL_MODULES;
    for (const [kind, button] of this.#buttons) button.ariaPressed = String(kinds.includes(kind));
  }

  /** With no button pressed, every action is shown. */
  apply(entries: readonly PageEntry[], terms: readonly RegExp[]): PageEntry[] {
    const { kinds, module } = this.chosen;
    const isInside = ({ module: own }: PageEntry): boolean =>
      module === undefined || own === module || own.startsWith(`${module}.`) || own.startsWith(`${module} module.`);
    return entries.filter(
      (entry) =>
        (kinds.length === 0 || entry.kinds.some((kind) => kinds.includes(kind))) &&
        isInside(entry) &&
        matches(entry, terms),
    );
  }
}

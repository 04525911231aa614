import type { PageEntry } from '../review/page-data.ts';
import { byId, html } from './dom.ts';
import type { Gesture } from './link.ts';

/** As in the style sheet: a line of an address, what else a row needs, and what stands beside the address. */
const LINE_HEIGHT = 18;
const REST_HEIGHT = 26;
const REST_WIDTH = 66;
const SPARE_ROWS = 8;
const WIDE_CHARACTER = /[\u1100-\uffff]/g;

/** The list of changes. Only the rows in sight exist, so its length costs nothing. */
export class ChangeList {
  readonly element = byId('list');
  readonly #rows = byId('rows');
  readonly #onSelect: (gesture: Gesture) => void;
  #entries: readonly PageEntry[] = [];
  /** Of each row, and of the end. An address wraps, since any part of it may be all that tells it from the next. */
  #tops: number[] = [0];
  #columns = 1;
  #at = 0;

  constructor(onSelect: (gesture: Gesture) => void) {
    this.#onSelect = onSelect;
    this.element.addEventListener('scroll', () => this.#draw());
    new ResizeObserver(() => {
      this.#measure();
      this.#draw();
    }).observe(this.element);
    this.element.addEventListener('click', ({ clientY }) => {
      const index = this.#indexAt(clientY - this.#rows.getBoundingClientRect().top);
      if (index >= this.#entries.length) return;
      this.#select(index);
      onSelect('choosing');
    });
  }

  get selected(): PageEntry | undefined {
    return this.#entries[this.#at];
  }

  /** Selects the first, unless `selected` is among them. */
  show(entries: readonly PageEntry[], selected: PageEntry | undefined): void {
    this.#entries = entries;
    this.#measure();
    this.#select(selected ? entries.indexOf(selected) : 0);
  }

  /** False for a key that does not move the selection. */
  move(key: string): boolean {
    const page = Math.max(
      1,
      this.#indexAt(this.element.scrollTop + this.element.clientHeight) - this.#indexAt(this.element.scrollTop) - 1,
    );
    const steps = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    if (!Object.hasOwn(steps, key)) return false;
    this.#select(this.#at + steps[key as keyof typeof steps]);
    this.#onSelect('stepping');
    return true;
  }

  #select(index: number): void {
    const { element } = this;
    this.#at = Math.max(0, Math.min(index, this.#entries.length - 1));
    const [top = 0, bottom = 0] = this.#tops.slice(this.#at, this.#at + 2);
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, bottom - element.clientHeight));
    this.#draw();
  }

  #measure(): void {
    const sample = html('span', { class: 'name sample' }, '0'.repeat(100));
    this.#rows.append(sample);
    const characterWidth = sample.getBoundingClientRect().width / 100;
    sample.remove();
    this.#columns = Math.max(1, Math.floor((this.element.clientWidth - REST_WIDTH) / characterWidth));
    this.#tops = [0];
    for (const { address } of this.#entries) {
      this.#tops.push(this.#tops.at(-1)! + wrapped(address, this.#columns).length * LINE_HEIGHT + REST_HEIGHT);
    }
    this.#rows.style.height = `${this.#tops.at(-1)}px`;
  }

  /** One past the last row for a place below it. */
  #indexAt(height: number): number {
    return Math.max(
      0,
      this.#tops.findLastIndex((top) => top <= height),
    );
  }

  #draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, this.#indexAt(scrollTop) - SPARE_ROWS);
    const length = this.#indexAt(scrollTop + clientHeight) + SPARE_ROWS - first;
    // A screen reader needs the selected row even when it is out of sight.
    const wanted = new Set([...Array.from({ length }, (_, offset) => first + offset), this.#at]);
    const rows = [...wanted].filter((index) => index < this.#entries.length).map((index) => this.#row(index));
    this.#rows.replaceChildren(...rows);
    if (rows.length > 0) this.element.setAttribute('aria-activedescendant', `row-${this.#at}`);
    else this.element.removeAttribute('aria-activedescendant');
  }

  #row(index: number): HTMLElement {
    const {
      kinds: [kind],
      symbol,
      address,
      note,
    } = this.#entries[index]!;
    const row = html(
      'div',
      {
        id: `row-${index}`,
        class: `row ${kind}`,
        role: 'option',
        title: address,
        'aria-selected': index === this.#at,
        'aria-posinset': index + 1,
        'aria-setsize': this.#entries.length,
      },
      html('span', { class: 'symbol', 'aria-hidden': true }, symbol),
      html('span', { class: 'name' }, ...wrapped(address, this.#columns).map((line) => html('div', {}, line))),
      html('span', { class: 'note' }, html('b', {}, kind), note && ` ${note}`),
    );
    row.style.top = `${this.#tops[index]}px`;
    row.style.height = `${this.#tops[index + 1]! - this.#tops[index]!}px`;
    return row;
  }
}

/** Breaks between the steps of an address, so that a key such as "staging" stays in one piece. */
function wrapped(address: string, columns: number): string[] {
  const widthOf = (text: string): number => text.replace(WIDE_CHARACTER, '..').length;
  const lines = [''];
  for (const step of address.split(/(?<=[. ])|(?=\[)/)) {
    for (const piece of widthOf(step) > columns ? Array.from(step) : [step]) {
      if (widthOf(lines.at(-1)! + piece) > columns) lines.push('');
      lines[lines.length - 1] += piece;
    }
  }
  return lines;
}

// The script of the page that `loam show -format=html` writes. It runs in a browser.
import type { PageData, PageEntry } from '../review/page-data.ts';
import { showDependencies } from './dependencies.ts';
import { drawDiff } from './diff.ts';
import { byId, count } from './dom.ts';
import { Filters } from './filters.ts';
import { Link, type Gesture } from './link.ts';
import { ChangeList } from './list.ts';
import { Neighbours } from './neighbours.ts';
import { isFoundInWhole, searchTerms } from './search.ts';

const data = JSON.parse(byId('plan').textContent) as PageData;
const neighbours = new Neighbours(data);
const link = new Link(data.entries, restore);
const filters = new Filters(data, (gesture) => {
  refresh(list.selected);
  remember(gesture);
});
const list = new ChangeList((gesture) => {
  showEntry();
  remember(gesture);
  if (gesture === 'choosing') reveal();
});
let terms: readonly RegExp[] = [];
let showsWhole = false;

byId('theme').addEventListener('click', switchTheme);
byId('whole').addEventListener('click', () => {
  showsWhole = !showsWhole;
  showEntry();
  remember('choosing');
});
document.addEventListener('keydown', (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && handleKey(event)) event.preventDefault();
});
restore();
list.element.focus({ preventScroll: true });

function restore(): void {
  const choices = link.read();
  ({ showsWhole } = choices);
  filters.choose(choices);
  refresh(choices.entry);
}

function remember(gesture: Gesture): void {
  link.write({ ...filters.chosen, entry: list.selected, showsWhole }, gesture);
}

function refresh(selected: PageEntry | undefined): void {
  terms = searchTerms(filters.chosen.search, data.entries);
  const shown = filters.apply(data.entries, terms);
  byId('count').textContent = `${count(shown.length)} of ${count(data.entries.length)}`;
  list.show(shown, selected);
  showEntry();
}

function showEntry(): void {
  const entry = list.selected;
  const nothing = data.entries.length > 0 ? 'Nothing matches the filters.' : 'There is nothing to review.';
  const [diff, texts, whole] = [byId('diff'), byId('texts'), byId<HTMLButtonElement>('whole')];
  byId('address').textContent = entry?.address ?? nothing;
  whole.hidden = entry?.wholeDiff === undefined;
  whole.disabled = entry !== undefined && isFoundInWhole(entry, terms);
  whole.ariaPressed = String(showsWhole || whole.disabled);
  const text = (whole.ariaPressed === 'true' && entry?.wholeDiff) || entry?.diff;
  const note = entry && entry.block === undefined && entry.note ? `${entry.note}\n\n` : '';
  diff.replaceChildren(entry ? drawDiff(note + text!, terms) : '');
  byId('why').hidden = !entry?.cause;
  // Its first line only repeats the address.
  byId('cause').replaceChildren(entry?.cause ? drawDiff(entry.cause.replace(/.*\n/, ''), []) : '');
  showDependencies(entry?.block === undefined ? undefined : neighbours.around(entry, entry.block), jumpTo);
  const mark = diff.querySelector('mark');
  texts.scrollTop = mark ? mark.offsetTop - texts.clientHeight / 2 : 0;
}

function jumpTo(entry: PageEntry): void {
  if (filters.apply([entry], terms).length === 0) filters.choose({});
  refresh(entry);
  remember('choosing');
  reveal();
}

/** On a phone the diff is below the list. */
function reveal(): void {
  byId('detail').scrollIntoView({ block: 'nearest' });
}

/** True if the key was ours. */
function handleKey({ key, target }: KeyboardEvent): boolean {
  const focus = (element: HTMLElement): true => (element.focus(), true);
  if (target === filters.search) {
    // The browser's own Escape clears the box.
    const isLeaving = key === 'Enter' || key === 'ArrowDown' || (key === 'Escape' && filters.search.value === '');
    return isLeaving && focus(list.element);
  }
  if (target instanceof HTMLSelectElement) return false;
  if (key === '/') filters.search.select();
  if (key === '/' || key === 'Escape') return focus(key === '/' ? filters.search : list.element);
  if (target !== list.element) return (key === 'j' || key === 'k') && list.move(key);
  return key === 'Enter' ? focus(byId('diff')) : list.move(key);
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  dataset.theme = current === 'dark' ? 'light' : 'dark';
}

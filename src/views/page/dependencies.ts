// The picture of the selected change's surroundings, and the whole list of what depends on it.
import type { PageEntry } from '../review/page-data.ts';
import { byId, count, html } from './dom.ts';
import { tally, type Neighbour, type Surroundings } from './neighbours.ts';
import { drawPicture } from './picture.ts';

export function showDependencies(around: Surroundings | undefined, choose: (entry: PageEntry) => void): void {
  byId('dependencies').hidden = !around;
  if (!around) return;
  const { drawn, leftOut, dependants } = around;
  const subject = 'What this depends on, and what depends on it';
  byId('caption').textContent = leftOut > 0 ? `${subject} (${count(leftOut)} more not drawn)` : subject;
  byId('dependants-title').textContent =
    dependants.length > 0 ? `Depends on this (${count(dependants.length)})` : 'Nothing depends on this.';
  const items = document.createDocumentFragment();
  for (const dependant of dependants) items.append(item(dependant, choose));
  byId('dependants-list').replaceChildren(items);

  const frame = byId('picture');
  const hadFocus = frame.contains(document.activeElement);
  frame.replaceChildren(drawPicture(drawn, frame.clientWidth, choose));
  const box = frame.querySelector<SVGElement>('.selected')!;
  const [inner, outer] = [box.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(
    inner.x - outer.x + (inner.width - outer.width) / 2,
    inner.y - outer.y + (inner.height - outer.height) / 2,
  );
  if (hadFocus) box.focus();
}

function item(dependant: Neighbour, choose: (entry: PageEntry) => void): HTMLElement {
  const { block, entries, closest } = dependant;
  const name = html(closest ? 'button' : 'span', {}, entries.length === 1 ? closest!.address : block.id);
  if (closest) name.addEventListener('click', () => choose(closest));
  return html('li', { class: entries[0]?.kinds[0] ?? 'unchanged' }, name, ' ', html('b', {}, tally(dependant)));
}

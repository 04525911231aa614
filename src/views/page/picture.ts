import { graphlib, layout } from '@dagrejs/dagre';
import type { PageEntry } from '../review/page-data.ts';
import { svg } from './dom.ts';
import { tally, type Neighbour } from './neighbours.ts';

const CHARACTER_WIDTH = 7.3;
const LINE_HEIGHT = 15;
const PADDING = 10;
const LONGEST_LABEL = 40;
/** A picture shrinks to fit, until its text would be hard to read. Then it scrolls. */
const LEAST_SCALE = 0.8;

interface Point {
  readonly x: number;
  readonly y: number;
}

/** Arrows lead from a block to those that use it. */
export function drawPicture(boxes: readonly Neighbour[], room: number, choose: (entry: PageEntry) => void): SVGElement {
  const graph = new graphlib.Graph().setGraph({
    rankdir: 'LR',
    nodesep: 10,
    edgesep: 6,
    ranksep: 36,
    marginx: 12,
    marginy: 12,
  });
  for (const box of boxes) {
    const width = Math.max(...labelsOf(box).map(({ length }) => length)) * CHARACTER_WIDTH + 2 * PADDING;
    graph.setNode(`b${box.index}`, { width, height: heightOf(box) });
  }
  const links = boxes.flatMap((user) =>
    boxes.filter(({ index }) => user.block.needs.includes(index)).map((used) => ({ used, user })),
  );
  for (const { used, user } of links) graph.setEdge(`b${used.index}`, `b${user.index}`, {});
  layout(graph);

  const placeOf = ({ index }: Neighbour) => graph.node(`b${index}`) as Point & { width: number };
  const arrows = links.map(({ used, user }) => {
    const [from, to] = [placeOf(used), placeOf(user)];
    const { points } = graph.edge(`b${used.index}`, `b${user.index}`) as { points: Point[] };
    // Only an arrow that passes other columns needs the way that the layout has kept free.
    const between = points.length > 3 ? points.slice(2, -2) : [];
    const path = curve([
      { x: from.x + from.width / 2, y: from.y },
      ...between,
      { x: to.x - to.width / 2 - 1, y: to.y },
    ]);
    return svg('path', { class: used.isSelected || user.isSelected ? 'arrow near' : 'arrow', d: path });
  });
  const { width, height } = graph.graph() as { width: number; height: number };
  const scale = Math.max(LEAST_SCALE, Math.min(1, room / width));
  const size = {
    width: Math.floor(width * scale),
    height: Math.floor(height * scale),
    viewBox: `0 0 ${width} ${height}`,
  };
  return svg('svg', { ...size, role: 'group' }, ...arrows, ...boxes.map((box) => drawBox(box, placeOf(box), choose)));
}

function curve(points: readonly Point[]): string {
  const legs = points.slice(1).map(({ x, y }, index) => {
    const last = points[index]!;
    const middle = (last.x + x) / 2;
    return `C${middle} ${last.y} ${middle} ${y} ${x} ${y}`;
  });
  return `M${points[0]!.x} ${points[0]!.y}${legs.join('')}m-5 -3.5l5 3.5l-5 3.5`;
}

function drawBox(
  box: Neighbour,
  { x, y, width }: Point & { width: number },
  choose: (entry: PageEntry) => void,
): SVGElement {
  const { block, entries, closest, isSelected } = box;
  const [name, ...details] = labelsOf(box);
  const height = heightOf(box);
  const group = svg(
    'g',
    {
      class: `box ${entries[0]?.kinds[0] ?? 'unchanged'}${isSelected ? ' selected' : ''}`,
      transform: `translate(${x - width / 2} ${y - height / 2})`,
      'aria-label': `${block.id}: ${tally(box)}`,
      ...(closest ? { role: 'button', tabindex: 0 } : { role: 'img' }),
    },
    svg('title', {}, closest?.address ?? block.id),
    svg('rect', { width, height, rx: 6 }),
    svg('text', { x: PADDING, y: 17 }, name!),
    ...details.map((detail, line) =>
      svg('text', { x: PADDING, y: 17 + LINE_HEIGHT * (line + 1), class: 'detail' }, detail),
    ),
  );
  if (!closest) return group;
  group.addEventListener('click', () => choose(closest));
  group.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    choose(closest);
  });
  return group;
}

/** Its name, where it is, and what happens to it. */
function labelsOf(box: Neighbour): string[] {
  const [, root = '', modules = '', name = ''] = /^(.*: )?((?:module\.[^.]+\.)*)(.*)$/.exec(box.block.id)!;
  const calls = Array.from(modules.matchAll(/module\.([^.]+)\./g), ([, call]) => call).join('.');
  const where = [root.slice(0, -2), calls].filter(Boolean).join(' ');
  const wrapped = (text: string): string[] => text.match(new RegExp(`.{1,${LONGEST_LABEL}}`, 'gu')) ?? [];
  return [name, where && `in ${where}`, tally(box)].flatMap(wrapped);
}

function heightOf(box: Neighbour): number {
  return labelsOf(box).length * LINE_HEIGHT + PADDING;
}

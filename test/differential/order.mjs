/** The pairs of operations that Terraform's apply graph orders, and that loam's events show in another order. */
export function brokenOrders(dot, events) {
  const waitsFor = new Map();
  const text = dot.replaceAll('\\"', "'");
  // Events do not name a deposed object. But one name for it and for the current object's delete would make a cycle.
  const plainly = (node, name) => (text.includes(`${name} (destroy)`) ? node : `${name} (destroy)`);
  for (const [, from, to] of text
    .replace(/(\[root\] [^"]+) \(destroy deposed \w+\)/g, plainly)
    .matchAll(/"\[root\] ([^"]+)" -> "\[root\] ([^"]+)"/g)) {
    // loam deliberately lets nothing wait for the data source of a check.
    if (!/_check\b/.test(to)) waitsFor.set(from, [...(waitsFor.get(from) ?? []), to]);
  }
  const spans = spansOf(events);
  return [...spans].flatMap(([name, { start }]) => {
    const earlier = new Set(waitsFor.get(name));
    for (const node of earlier) for (const next of waitsFor.get(node) ?? []) earlier.add(next);
    return [...earlier]
      .filter((other) => spans.get(other)?.end > start && !inSiblingModules(name, other))
      .map((other) => `${name} began before ${other} ended`);
  });
}

/** By the name that the graph gives each operation. Events do not tell several deletes at one address apart, so those are left out. */
function spansOf(events) {
  const spans = new Map();
  const repeated = new Set();
  // The reads of a plan look like those of its apply.
  const planEnd = events.findLastIndex(({ type }) => type === 'planned_change');
  for (const [position, { type, hook }] of events.entries()) {
    if (position < planEnd || !['apply_start', 'apply_complete', 'apply_errored'].includes(type)) continue;
    const name = `${hook.resource.addr.replaceAll('"', "'")}${hook.action === 'delete' ? ' (destroy)' : ''}`;
    if (type !== 'apply_start') spans.get(name).end = position;
    else if (spans.has(name)) repeated.add(name);
    else spans.set(name, { start: position });
  }
  return new Map([...spans].filter(([name]) => !repeated.has(name)));
}

/** loam deliberately lets the instances of one module call go on side by side. */
function inSiblingModules(a, b) {
  const [first, second] = [a, b].map((name) => [...name.matchAll(/module\.(\w+)(\[.*?\])?/g)]);
  const at = first.findIndex(([step], depth) => step !== second[depth]?.[0]);
  return at >= 0 && first[at][1] === second[at]?.[1];
}

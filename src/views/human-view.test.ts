import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { instanceAddr, resourceName, ROOT_MODULE } from '../model/addrs/index.ts';
import { SENSITIVE, Value } from '../language/values/index.ts';
import { humanView, NO_COLORS } from './index.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function slowUpdate(id, seconds, live) {
  let text = '';
  const view = humanView({ write: (more) => (text += more), colors: NO_COLORS, columns: () => 80, live });
  const addr = instanceAddr(ROOT_MODULE, resourceName('managed', 'a', 'b'), undefined);
  const event = { addr, step: 'update', value: Value.object([['id', id]]) };
  view.notify({ type: 'engine', event: { ...event, type: 'apply-start' } });
  vi.advanceTimersByTime(seconds * 1000);
  view.notify({ type: 'engine', event: { ...event, type: 'apply-complete' } });
  vi.advanceTimersByTime(30_000);
  view.notify({ type: 'applied', mode: 'normal' });
  view.close();
  return text;
}

test('a log gets a reminder every ten seconds', () => {
  expect(slowUpdate(Value.string('i\x1b'), 25, false).split('\n')).toEqual([
    'a.b: Modifying... [id=i\\u001b]',
    'a.b: Still modifying... [id=i\\u001b, 00m10s elapsed]',
    'a.b: Still modifying... [id=i\\u001b, 00m20s elapsed]',
    'a.b: Modifications complete after 25s [id=i\\u001b]',
    '',
    'Apply complete! Resources: 0 added, 1 changed, 0 destroyed.',
    '',
  ]);
});

test('a terminal has its progress redrawn and then erased, and no sensitive id', () => {
  const text = slowUpdate(Value.string('secret').withMarks([SENSITIVE]), 65, true);
  expect(text).toContain('Still modifying... [01m05s elapsed]');
  const rows = [];
  for (const line of text.split('\n')) {
    if (line.includes('\x1b[1A')) rows.pop();
    rows.push(line.replace('\r\x1b[1A\x1b[J', ''));
  }
  expect(rows.slice(0, 3)).toEqual(['a.b: Modifying...', 'a.b: Modifications complete after 1m5s', '']);
});

/** Forty steps, four at a time, of ten seconds each. */
function fortySteps(phase, live, { total = 40, rounds = 10 } = {}) {
  let text = '';
  const view = humanView({ write: (more) => (text += more), colors: NO_COLORS, columns: () => 80, live });
  const each = (round, type) => {
    for (let at = 0; at < 4; at++) {
      const addr = instanceAddr(ROOT_MODULE, resourceName('managed', 'a', 'b'), round * 4 + at);
      view.notify({ type: 'engine', event: { type, addr, step: 'create', value: Value.object([]) } });
    }
  };
  view.notify({ type: 'progress-start', phase, total: total || undefined });
  for (let round = 0; round < rounds; round++) {
    each(round, `${phase}-start`);
    vi.advanceTimersByTime(10_000);
    each(round, `${phase}-complete`);
  }
  view.notify({ type: 'progress-end' });
  vi.advanceTimersByTime(60_000);
  return text;
}

test('a log gets the count every half minute, on a line of its own', () => {
  expect(fortySteps('apply', false).match(/^Apply:.*/gm)).toEqual([
    'Apply: 8 of 40 done, 4 running, about 1 minute left',
    'Apply: 20 of 40 done, 4 running, about 40 seconds left',
    'Apply: 32 of 40 done, 4 running, about 10 seconds left',
  ]);
  expect(fortySteps('refresh', false, { total: 0, rounds: 4 }).match(/^Refresh:.*/gm)).toEqual([
    'Refresh: 8 done, 4 running',
  ]);
});

test('a terminal has the count at its foot, and none is left when the work stops short', () => {
  const text = fortySteps('refresh', true, { rounds: 3 });
  expect(text).toContain('Refresh: 0 of 40 done, 4 running\x1b');
  expect(text).toContain('Refresh: 4 of 40 done, 4 running, about 1 minute left');
  const screen = text.replace(/\x1b\[\?7l[^\n]*\n\r\x1b\[1A\x1b\[J/g, '');
  expect(screen).toBe(Array.from({ length: 12 }, (_, at) => `a.b[${at}]: Refreshing state...\n`).join(''));
});

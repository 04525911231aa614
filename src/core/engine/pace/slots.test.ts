import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { MOST_AT_ONCE } from './latency.ts';
import { Neighbours } from './neighbours.ts';
import { Slots } from './slots.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const pacing = (isKnown = false) => ({
  flexible: new Set(['refresh']),
  stop: new AbortController().signal,
  now: () => Date.now(),
  pause: sleep,
  durations: { isKnown },
});
const PROVIDERS = [{}, {}];

/** `answer` gets the number of calls under way, and gives a latency or refuses. */
function api(answer) {
  const seen = { running: 0, peak: 0, calls: 0, crowds: [] };
  const call = async () => {
    seen.calls++;
    const ms = answer(seen.running + 1);
    if (ms === 'refused') return sleep(5).then(() => 'refused');
    seen.peak = Math.max(seen.peak, ++seen.running);
    seen.crowds.push(seen.running);
    await sleep(ms);
    seen.running--;
    return 'ok';
  };
  return { seen, call };
}

const read = (slots, call, provider = PROVIDERS[0], doubt = 'suspect') =>
  slots.run({ priority: 0, flexible: { provider, sort: 'a' } }, (turn) =>
    turn.call(call, (answer) => (answer === 'ok' ? 'none' : doubt)),
  );
const many = (count, make) => Array.from({ length: count }, make);

async function finish(turns) {
  const start = Date.now();
  const done = Promise.all(turns).then((answers) => ({ answers, ms: Date.now() - start }));
  await vi.runAllTimersAsync();
  return done;
}

test('reads rise while their latency holds', async () => {
  const [slots, { seen, call }] = [new Slots(10, pacing()), api(() => 200)];
  const { ms } = await finish(many(500, () => read(slots, call)));
  expect(seen.peak).toBe(MOST_AT_ONCE);
  expect(ms).toBeLessThanOrEqual(2200);
});

test('reads fall back when more of them only take longer', async () => {
  const [slots, { seen, call }] = [new Slots(10, pacing()), api((crowd) => 20 * Math.max(crowd, 10))];
  await finish(many(1000, () => read(slots, call)));
  const later = seen.crowds.slice(300);
  expect(later.reduce((sum, crowd) => sum + crowd) / later.length).toBeLessThan(20);
});

test('quick reads stay at the width', async () => {
  const [slots, { seen, call }] = [new Slots(10, pacing()), api(() => 3)];
  await finish(many(300, () => read(slots, call)));
  expect(seen.peak).toBe(10);
});

test('whatever an API bears at ten gets its answers, and a fixed turn is asked once, in no crowd', async () => {
  const turn = fc.record({ isFixed: fc.nat(12).map((n) => n === 0), provider: fc.nat(1), after: fc.nat(900) });
  const turns = fc.array(turn, { minLength: 80, maxLength: 200 });
  const property = fc.asyncProperty(
    turns,
    fc.integer({ min: 10, max: 40 }),
    fc.boolean(),
    async (all, most, isKnown) => {
      const slots = new Slots(10, pacing(isKnown));
      let fixed = 0;
      const { call } = api((crowd) => (crowd > (fixed > 0 ? 10 : most) ? 'refused' : 150));
      const once = () => (fixed++, call().finally(() => fixed--));
      const start = ({ isFixed, provider }) =>
        isFixed ? slots.run({ priority: 0 }, once) : read(slots, call, PROVIDERS[provider]);
      const { answers } = await finish(all.map((one) => sleep(one.after).then(() => start(one))));
      expect(new Set(answers)).toEqual(new Set(['ok']));
      await slots.drained();
    },
  );
  await fc.assert(property, { seed: 24, numRuns: 25 });
});

test('a refusal that outlasts the crowd is waited out', async () => {
  let bannedUntil = 0;
  const { call } = api((crowd) => {
    if (crowd > 15) bannedUntil = Date.now() + 1500;
    return Date.now() < bannedUntil ? 'refused' : 100;
  });
  const slots = new Slots(10, pacing());
  const { answers } = await finish(many(200, () => read(slots, call)));
  expect(bannedUntil).toBeGreaterThan(0);
  expect(new Set(answers)).toEqual(new Set(['ok']));
});

test.for([
  [60_000, 'ok'],
  [Infinity, 'refused'],
])('an API that says that it throttles, for %d ms, ends in "%s" after few calls', async ([banMs, last]) => {
  let bannedUntil = 0;
  const { call, seen } = api((crowd) => {
    if (crowd > 15) bannedUntil ||= Date.now() + banMs;
    return Date.now() < bannedUntil ? 'refused' : 100;
  });
  const slots = new Slots(10, pacing());
  const { answers, ms } = await finish(many(200, () => read(slots, call, PROVIDERS[0], 'throttled')));
  expect(answers.at(-1)).toBe(last);
  expect(answers.includes('refused')).toBe(last === 'refused');
  expect(ms).toBeLessThan(80_000);
  expect(seen.calls).toBeLessThan(600);
});

test('a fixed turn waits out a refusal that a crowd has brought on', async () => {
  let bannedUntil = 0;
  const { call } = api((crowd) => {
    if (crowd > 15) bannedUntil = Date.now() + 1500;
    return Date.now() < bannedUntil ? 'refused' : 100;
  });
  const slots = new Slots(10, pacing());
  const dataSource = sleep(102).then(() => slots.run({ priority: 0 }, call));
  const { answers } = await finish([
    dataSource,
    ...many(18, () => read(slots, call)),
    ...many(10, () => read(slots, call)),
  ]);
  expect(bannedUntil).toBeGreaterThan(0);
  expect(new Set(answers)).toEqual(new Set(['ok']));
});

test("no walk's crowd spoils the calls of a neighbour, and a walk that is left alone rises", async () => {
  const property = fc.asyncProperty(fc.nat(1500), fc.integer({ min: 20, max: 70 }), async (after, most) => {
    const shared = { ...pacing(), neighbours: new Neighbours() };
    const [large, small] = [new Slots(10, shared), new Slots(10, shared)];
    let guests = 0;
    const { seen, call } = api((crowd) => (crowd > (guests > 0 ? 20 : most) ? 'refused' : 150));
    const visit = () => (guests++, call().finally(() => guests--));
    const later = (_, at) => sleep(after).then(() => (at % 2 ? small.run({ priority: 0 }, visit) : read(small, visit)));
    const { answers } = await finish([...many(400, () => read(large, call)), ...many(15, later)]);
    expect(new Set(answers)).toEqual(new Set(['ok']));
    expect(seen.peak).toBeGreaterThanOrEqual(Math.min(most, MOST_AT_ONCE));
    expect(shared.neighbours.busy.size).toBe(0);
  });
  await fc.assert(property, { seed: 24, numRuns: 15 });
});

test('a call that an interrupt has ended is not made again', async () => {
  const interrupt = new AbortController();
  const slots = new Slots(10, { ...pacing(), stop: interrupt.signal });
  let calls = 0;
  const call = () => (calls++, sleep(100).then(() => (interrupt.signal.aborted ? 'cancelled' : 'ok')));
  void sleep(250).then(() => interrupt.abort());
  const { answers } = await finish(many(60, () => read(slots, call)));
  expect(answers.filter((answer) => answer === 'cancelled').length).toBeGreaterThan(10);
  expect(calls).toBe(60);
});

test('a call that fails in no crowd is not made again', async () => {
  const [slots, { seen, call }] = [new Slots(10, pacing()), api(() => 'refused')];
  const { answers } = await finish(many(30, () => read(slots, call)));
  expect([seen.calls, new Set(answers)]).toEqual([30, new Set(['refused'])]);
});

test('turns that become ready together start by priority', async () => {
  const slots = new Slots(2, pacing(true));
  const started = [];
  await finish([0, 1, 7, 0, 5].map((priority, at) => slots.run({ priority }, async () => started.push(at))));
  expect(started).toEqual([2, 4, 1, 0, 3]);
});

import { entryOf } from '../../../base/index.ts';
import { LatencyLimit } from './latency.ts';
import { Neighbours } from './neighbours.ts';
import type { Pacing } from './pacing.ts';
import { goesFirst, Queue } from './queue.ts';

/** An API that counts calls over time may go on refusing them for a while after a crowd. */
const COOL_OFF_MS = 2000;
/** An API that says that it is throttling is waited for longer: its quota is often by the minute. */
const LONGEST_BAN_MS = 70_000;
/** Objects that are really gone are no fault of the crowd, but each one costs a wait for it to clear. */
const MOST_CONFIRMED_DOUBTS = 3;

/** The turns of one provider configuration that may rise above the width, or all those that may not. */
interface Lane {
  readonly queue: Queue;
  readonly latency: LatencyLimit | undefined;
  running: number;
}

export interface TurnRequest {
  readonly priority: number;
  /** Given if the turn may be one of a crowd. `sort` tells which turns of the `provider` should take equally long. */
  readonly flexible?: { readonly provider: object; readonly sort: string } | undefined;
}

/** What a crowd may have done to an answer. `throttled` is for one that says so itself. */
export type Doubt = 'none' | 'suspect' | 'throttled';

export interface Turn {
  /** Makes a call that changes nothing. An answer that a crowd may have spoilt is asked for again, without one. */
  call<T>(ask: () => Promise<T>, doubtOf: (answer: T) => Doubt): Promise<T>;
}

/**
 * Decides whose turn it is. At most `width` run at once, unless all of them are flexible: more than that is a crowd.
 * A fixed turn never meets a crowd, because its calls cannot be made again. Nor does any turn of a neighbour.
 */
export class Slots {
  readonly #width: number;
  readonly #pacing: Pacing | undefined;
  readonly #neighbours: Neighbours;
  readonly #wake = (): void => this.#dispatch();
  readonly #fixed: Lane = { queue: new Queue(), latency: undefined, running: 0 };
  readonly #lanes = new Map<object, Lane>();
  readonly #onDrained: (() => void)[] = [];
  #running = 0;
  #waiting = 0;
  #arrivals = 0;
  #confirmedDoubts = 0;
  #hasFailed = false;
  #isGathering = false;

  constructor(width: number, pacing?: Pacing) {
    this.#width = width;
    this.#pacing = pacing;
    this.#neighbours = pacing?.neighbours ?? new Neighbours();
  }

  /** Work that gives undefined has failed. */
  async run<T>(
    { priority, flexible }: TurnRequest,
    work: (turn?: Turn) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const held = { lane: flexible ? this.#laneOf(flexible.provider) : this.#fixed };
    const wait = this.#enter(held.lane, priority);
    if (wait) await wait;
    try {
      if (!flexible) {
        if (this.#mayStillRefuse()) await this.#coolOff();
        return await work();
      }
      const start = this.#pacing!.now();
      const result = await work({ call: (ask, doubtOf) => this.#call(held, ask, doubtOf) });
      const { latency, queue } = held.lane;
      // Provider configurations may share an API, so one failure ends every rise.
      if (!result) this.#hasFailed = true;
      else latency?.observe(flexible.sort, this.#pacing!.now() - start, queue.first !== undefined);
      return result;
    } finally {
      this.#leave(held.lane);
      this.#dispatch();
    }
  }

  /** For a call outside any turn, which must not meet a crowd either. */
  async apart<T>(work: () => Promise<T>): Promise<T | undefined> {
    return this.#pacing?.flexible.size ? this.run({ priority: Infinity }, work) : work();
  }

  /** Waits until no turn is running or waiting. */
  async drained(): Promise<void> {
    if (this.#running + this.#waiting > 0) await new Promise<void>((tell) => this.#onDrained.push(tell));
  }

  async #call<T>(held: { lane: Lane }, ask: () => Promise<T>, doubtOf: (answer: T) => Doubt): Promise<T> {
    const [pacing, neighbours] = [this.#pacing!, this.#neighbours];
    let start = pacing.now();
    const first = await ask();
    const isDoubtful = (answer: T): boolean => {
      const doubt = doubtOf(answer);
      const sinceCrowd = start - (neighbours.isCrowded ? pacing.now() : neighbours.lastCrowded);
      return doubt !== 'none' && sinceCrowd < (doubt === 'throttled' ? LONGEST_BAN_MS : COOL_OFF_MS);
    };
    if (!isDoubtful(first)) return first;

    neighbours.lastDoubted = pacing.now();
    this.#leave(held.lane);
    held.lane = this.#fixed;
    await this.#enter(held.lane, Infinity);
    let answer = first;
    // An interrupted run makes no plan, so nothing comes of an answer that stays in doubt.
    for (let tries = 0; isDoubtful(answer) && !pacing.stop.aborted; tries++) {
      // Each wait is as long as the time since the crowd, so a long ban gets few calls.
      const since = pacing.now() - neighbours.lastCrowded;
      if (tries > 0)
        await (since < COOL_OFF_MS
          ? this.#coolOff()
          : pacing.pause(Math.max(Math.min(since, LONGEST_BAN_MS - since), 0)));
      start = pacing.now();
      if (!pacing.stop.aborted) answer = await ask();
    }
    if (doubtOf(answer) === 'none' || ++this.#confirmedDoubts > MOST_CONFIRMED_DOUBTS) this.#hasFailed = true;
    return answer;
  }

  /** Whether the last crowd has only just gone, and seems to have been too much for an API. */
  #mayStillRefuse(): boolean {
    const { lastCrowded, lastDoubted } = this.#neighbours;
    return lastDoubted > lastCrowded - COOL_OFF_MS && this.#pacing!.now() < lastCrowded + COOL_OFF_MS;
  }

  #coolOff(): Promise<void> {
    const pacing = this.#pacing!;
    return pacing.pause(Math.max(this.#neighbours.lastCrowded + COOL_OFF_MS - pacing.now(), 0));
  }

  #laneOf(provider: object): Lane {
    return entryOf(this.#lanes, provider, () => ({
      queue: new Queue(),
      latency: new LatencyLimit(this.#width),
      running: 0,
    }));
  }

  /** Undefined if the turn has begun. */
  #enter(lane: Lane, priority: number): Promise<void> | undefined {
    this.#neighbours.busy.add(this.#wake);
    // Turns that become ready together are gathered first, or the earliest would take every slot.
    if (this.#pacing?.durations.isKnown && this.#running === 0 && !this.#isGathering) this.#gather(this.#pacing);
    if (this.#waiting === 0 && !this.#isGathering && this.#hasRoom()) return void this.#begin(lane);
    return new Promise((start) => {
      this.#waiting++;
      lane.queue.add({ priority, arrival: this.#arrivals++, start });
      this.#dispatch();
    });
  }

  #gather(pacing: Pacing): void {
    this.#isGathering = true;
    void pacing.pause(0).then(() => {
      this.#isGathering = false;
      this.#dispatch();
    });
  }

  #begin(lane: Lane): void {
    lane.running++;
    if (++this.#running > this.#width) this.#neighbours.isCrowded = true;
  }

  #leave(lane: Lane): void {
    const neighbours = this.#neighbours;
    lane.running--;
    if (--this.#running !== this.#width) return;
    neighbours.isCrowded = false;
    neighbours.lastCrowded = this.#pacing!.now();
    for (const wake of neighbours.busy) if (wake !== this.#wake) wake();
  }

  #dispatch(): void {
    for (let lane; !this.#isGathering && (lane = this.#nextLane());) {
      this.#waiting--;
      this.#begin(lane);
      lane.queue.take().start();
    }
    if (this.#running + this.#waiting > 0) return;
    this.#neighbours.busy.delete(this.#wake);
    for (const tell of this.#onDrained.splice(0)) tell();
  }

  #hasRoom(): boolean {
    return this.#running < this.#width && !this.#neighbours.isCrowded;
  }

  #nextLane(): Lane | undefined {
    if (this.#waiting === 0) return undefined;
    const hasRoom = this.#hasRoom();
    // A fixed turn goes first, since no crowd can form until it is through.
    if (this.#fixed.queue.first) return hasRoom ? this.#fixed : undefined;
    if (!hasRoom && !this.#allowsCrowd()) return undefined;
    let next: Lane | undefined;
    for (const lane of this.#lanes.values()) {
      const { first } = lane.queue;
      if (first && lane.running < lane.latency!.limit && (!next || goesFirst(first, next.queue.first!))) next = lane;
    }
    return next;
  }

  #allowsCrowd(): boolean {
    if (this.#hasFailed || this.#fixed.running > 0 || this.#neighbours.busy.size > 1) return false;
    for (const { latency } of this.#lanes.values()) if (latency!.limit > this.#width) return true;
    return false;
  }
}

import { entryOf } from '../../../base/index.ts';
import { LatencyLimit } from './latency.ts';
import type { Pacing } from './pacing.ts';
import { goesFirst, Queue } from './queue.ts';

/** An API that counts calls over time may go on refusing them for a while after a crowd. */
const COOL_OFF_MS = 2000;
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

export interface Turn {
  /** Makes a call that changes nothing. An answer that a crowd may have spoilt is asked for again, without one. */
  call<T>(ask: () => Promise<T>, isDoubtful: (answer: T) => boolean): Promise<T>;
}

/**
 * Decides whose turn it is. At most `width` run at once, unless all of them are flexible: more than that is a crowd.
 * A fixed turn never meets a crowd, because its calls cannot be made again.
 */
export class Slots {
  readonly #width: number;
  readonly #pacing: Pacing | undefined;
  readonly #fixed: Lane = { queue: new Queue(), latency: undefined, running: 0 };
  readonly #lanes = new Map<object, Lane>();
  readonly #onDrained: (() => void)[] = [];
  #running = 0;
  #waiting = 0;
  #arrivals = 0;
  #lastCrowded = -Infinity;
  #confirmedDoubts = 0;
  #hasFailed = false;
  #isGathering = false;

  constructor(width: number, pacing?: Pacing) {
    this.#width = width;
    this.#pacing = pacing;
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
      if (!flexible) return await work();
      const start = this.#pacing!.now();
      const result = await work({ call: (ask, isDoubtful) => this.#call(held, ask, isDoubtful) });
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

  async #call<T>(held: { lane: Lane }, ask: () => Promise<T>, isDoubtful: (answer: T) => boolean): Promise<T> {
    const pacing = this.#pacing!;
    let start = pacing.now();
    const first = await ask();
    const coolOffLeft = (): number =>
      (this.#running > this.#width ? pacing.now() : this.#lastCrowded) + COOL_OFF_MS - start;
    if (!isDoubtful(first) || coolOffLeft() <= 0) return first;

    this.#leave(held.lane);
    held.lane = this.#fixed;
    await this.#enter(held.lane, Infinity);
    start = pacing.now();
    let answer = await ask();
    if (isDoubtful(answer) && coolOffLeft() > 0) {
      await pacing.pause(Math.max(this.#lastCrowded + COOL_OFF_MS - pacing.now(), 0));
      answer = await ask();
    }
    if (!isDoubtful(answer) || ++this.#confirmedDoubts > MOST_CONFIRMED_DOUBTS) this.#hasFailed = true;
    return answer;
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
    // Turns that become ready together are gathered first, or the earliest would take every slot.
    if (this.#pacing?.durations.isKnown && this.#running === 0 && !this.#isGathering) this.#gather(this.#pacing);
    if (this.#waiting === 0 && !this.#isGathering && this.#running < this.#width) return void this.#begin(lane);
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
    this.#running++;
  }

  #leave(lane: Lane): void {
    if (this.#running > this.#width) this.#lastCrowded = this.#pacing!.now();
    lane.running--;
    this.#running--;
  }

  #dispatch(): void {
    for (let lane; !this.#isGathering && (lane = this.#nextLane());) {
      this.#waiting--;
      this.#begin(lane);
      lane.queue.take().start();
    }
    if (this.#running + this.#waiting === 0) for (const tell of this.#onDrained.splice(0)) tell();
  }

  #nextLane(): Lane | undefined {
    if (this.#waiting === 0) return undefined;
    const hasRoom = this.#running < this.#width;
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
    if (this.#hasFailed || this.#fixed.running > 0) return false;
    for (const { latency } of this.#lanes.values()) if (latency!.limit > this.#width) return true;
    return false;
  }
}

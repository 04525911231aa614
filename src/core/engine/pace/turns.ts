import { entryOf } from '../../../base/index.ts';
import { dependencyIds, type RefGraph } from '../../eval/index.ts';
import type { EngineContext } from '../context.ts';
import type { Subject } from '../site.ts';
import { chainLengths } from './chains.ts';
import type { TurnKind } from './pacing.ts';
import { Slots, type Turn, type TurnRequest } from './slots.ts';

const PLAIN: TurnRequest = { priority: 0 };

/** The provider work of one walk, under `-parallelism`. A turn must not await a cell. None starts after an interrupt. */
export class Turns {
  readonly #context: EngineContext;
  readonly #graph: RefGraph;
  readonly #slots: Slots;
  readonly #chains = new Map<TurnKind, (blockId: string) => number>();
  readonly #isApplying: boolean;
  #isOver = false;

  constructor(context: EngineContext, graph: RefGraph, isApplying: boolean) {
    const { parallelism, pacing } = context;
    const canRise = (kind: TurnKind): boolean => !isApplying || (kind !== 'refresh' && kind !== 'plan');
    this.#context = context;
    this.#graph = graph;
    this.#isApplying = isApplying;
    this.#slots = new Slots(
      parallelism,
      pacing && { ...pacing, flexible: new Set([...pacing.flexible].filter(canRise)) },
    );
  }

  /** For work that is about no single object. */
  run<T>(work: () => Promise<T | undefined>): Promise<T | undefined> {
    return this.#inSlot(PLAIN, work);
  }

  /** For a call that is made even after an interrupt. It may wait for a slot, so no turn may wait for it. */
  apart<T>(work: () => Promise<T>): Promise<T | undefined> {
    return this.#slots.apart(work);
  }

  /** `work` gets the subject with its turn, so that calls which change nothing can be made again. */
  take<S extends Subject, T>(
    kind: TurnKind,
    subject: S,
    work: (subject: S) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const { stopwatch, rails, pacing } = this.#context;
    const { addr, provider } = subject;
    const flexible = pacing?.flexible.has(kind) ? { provider, sort: `${kind} ${addr.resource.type}` } : undefined;
    const timed = async (turn?: Turn): Promise<T | undefined> => {
      const start = pacing?.now() ?? 0;
      const end = stopwatch?.turn(addr, dependencyIds(this.#graph, addr.blockId));
      // A data source may have side effects, so it is never read twice.
      const result = await work(turn && kind !== 'read' ? { ...subject, turn } : subject);
      end?.();
      if (result) pacing?.durations.note(kind, addr.blockId, pacing.now() - start);
      return result;
    };
    const inSlot = (): Promise<T | undefined> =>
      this.#inSlot({ priority: this.#priority(kind, addr.blockId), flexible }, timed);
    // A rail's turn comes first, so that waiting for it keeps no slot from other objects.
    const limits = rails?.limits(addr);
    return limits ? limits.reduceRight((inner, limit) => () => limit.run(inner), inSlot)() : inSlot();
  }

  /** Lets those that have begun finish. */
  close(): Promise<void> {
    this.#isOver = true;
    return this.#slots.drained();
  }

  #inSlot<T>(request: TurnRequest, work: (turn?: Turn) => Promise<T | undefined>): Promise<T | undefined> {
    return this.#slots.run(request, (turn) =>
      this.#context.stop.aborted || this.#isOver ? Promise.resolve(undefined) : work(turn),
    );
  }

  #priority(kind: TurnKind, blockId: string): number {
    const { pacing, parallelism } = this.#context;
    // One at a time takes as long in any order.
    if (!pacing?.durations.isKnown || parallelism === 1) return 0;
    const chain = kind === 'read' ? (this.#isApplying ? 'write' : 'refresh') : kind;
    return entryOf(this.#chains, chain, () => chainLengths(this.#graph, pacing.durations, chain))(blockId);
  }
}

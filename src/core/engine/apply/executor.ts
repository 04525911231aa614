import { entryOf } from '../../../base/index.ts';
import type { ResourceChange } from '../../../model/plan/index.ts';
import { Value } from '../../../language/values/index.ts';
import { encodeObject, NO_BOOKKEEPING } from '../objects.ts';
import { readData } from '../read-data.ts';
import { checkPostconditions, checkPreconditions, evaluateConfig } from '../resource-config.ts';
import type { Site } from '../site.ts';
import { deleteObject, forgetObject } from './delete.ts';
import type { Run } from './run.ts';
import type { Operation, Schedule } from './schedule.ts';
import { write } from './write.ts';

/** Runs each operation once all that it waits for has succeeded. After a failure, what does not depend on it goes on. */
export class Executor {
  readonly #run: Run;
  readonly #schedule: Schedule;
  readonly #operations: ReadonlyMap<number, Operation>;
  readonly #producers: ReadonlyMap<string, Operation>;
  readonly #results = new Map<number, Promise<Value | undefined>>();
  #changesDone: Promise<boolean> | undefined;

  constructor(run: Run, schedule: Schedule) {
    const { operations } = schedule;
    this.#run = run;
    this.#schedule = schedule;
    this.#operations = new Map(operations.map((operation) => [operation.vertex, operation]));
    this.#producers = new Map(
      operations.filter(({ kind }) => kind === 'write' || kind === 'read').map((one) => [one.change.addr.id, one]),
    );
  }

  /** True if every operation succeeded. */
  runAll(): Promise<boolean> {
    return this.#allOf(this.#schedule.operations);
  }

  /** Waits for the operations of one provider configuration. */
  finishedWith(provider: string): Promise<unknown> {
    return this.#allOf(this.#schedule.operations.filter(({ change }) => change.provider.id === provider));
  }

  /** The new value of an instance that is written or read. Undefined, not a promise, if it has no such operation. */
  valueOf(id: string): Promise<Value | undefined> | undefined {
    const operation = this.#producers.get(id);
    return operation && this.#result(operation.vertex);
  }

  async #allOf(operations: readonly Operation[]): Promise<boolean> {
    const results = await Promise.all(operations.map(({ vertex }) => this.#result(vertex)));
    return results.every((result, index) => result !== undefined || this.#isForCheck(operations[index]!));
  }

  #result(vertex: number): Promise<Value | undefined> {
    return entryOf(this.#results, vertex, async () => {
      // A fresh stack, so that a long chain cannot overflow it.
      await Promise.resolve();
      const earlier = await Promise.all(this.#schedule.waits[vertex]!.map((other) => this.#result(other)));
      if (earlier.includes(undefined)) return undefined;
      const operation = this.#operations.get(vertex);
      return operation ? this.#perform(operation) : Value.NULL;
    });
  }

  async #perform(operation: Operation): Promise<Value | undefined> {
    const { kind, change } = operation;
    const run = this.#run;
    if (kind === 'delete' || kind === 'forget') {
      return (await (kind === 'delete' ? deleteObject : forgetObject)(run, change)) ? Value.NULL : undefined;
    }
    if (this.#isForCheck(operation)) {
      this.#changesDone ??= this.#allOf(this.#schedule.operations.filter((other) => !this.#isForCheck(other)));
      if (!(await this.#changesDone)) return undefined;
    }
    const site = await this.#siteOf(change);
    return (
      site && (kind === 'write' ? write(run, site, change) : run.walk.turns.take('read', site, () => read(run, site)))
    );
  }

  #isForCheck({ kind, change }: Operation): boolean {
    return kind === 'read' && this.#run.walk.graph.resources.get(change.addr.blockId)?.resource.check !== undefined;
  }

  async #siteOf({ addr }: ResourceChange): Promise<Site | undefined> {
    const { walk } = this.#run;
    const site = await walk.siteAt(addr);
    if (typeof site === 'string') {
      const detail = `The plan has a change for ${addr.id}, but the configuration now gives other instances. A file or function that its count or for_each reads has changed since the plan. Plan again.`;
      walk.sink.error('Instances changed since the plan', detail, walk.graph.resources.get(addr.blockId)?.range);
    }
    return typeof site === 'object' ? site : undefined;
  }
}

async function read(run: Run, site: Site): Promise<Value | undefined> {
  const { walk } = run;
  const config = (await checkPreconditions(walk, site)) ? await evaluateConfig(walk, site.node, site.place) : undefined;
  const object = config && (await readData(walk, site, config));
  if (!config || !object) return undefined;
  const state = run.hideFoundSecrets(site, object.state, config);
  await run.store(
    site.addr,
    undefined,
    site.home,
    encodeObject({ ...object, state, tainted: false }, site.schema, NO_BOOKKEEPING),
  );
  return (await checkPostconditions(walk, site, state)) ? state : undefined;
}

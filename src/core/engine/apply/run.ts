import type { Value } from '../../../language/values/index.ts';
import type { InstanceAddr } from '../../../model/addrs/index.ts';
import { type ActionEvent, groupBy } from '../../../base/index.ts';
import { resourceDependencies } from '../../eval/index.ts';
import type { ActionInvocation, Plan, ResourceChange } from '../../../model/plan/index.ts';
import { impliedType } from '../../../model/schema/index.ts';
import type { ProviderPlace, State, StoredObject } from '../../../model/state/index.ts';
import { bookkeeper, type Bookkeeper } from '../bookkeeping.ts';
import { SecretSearch } from '../secret-search.ts';
import { select } from '../selection.ts';
import type { Subject } from '../site.ts';
import type { Walk } from '../walk.ts';
import type { Recorder } from './recorder.ts';

/** An apply while it runs. */
export class Run {
  readonly walk: Walk;
  readonly bookkeeping: Bookkeeper;
  readonly plan: Plan;
  readonly state: State;
  readonly recorder: Recorder;
  readonly changes: ReadonlyMap<string, ResourceChange>;
  /** Where each create-before-destroy replacement has put its old object, by address. */
  readonly deposedKeys = new Map<string, string>();
  readonly #invocations: ReadonlyMap<string, ActionInvocation[]>;
  readonly #search: SecretSearch;

  constructor(walk: Walk, plan: Plan, recorder: Recorder) {
    this.walk = walk;
    this.plan = plan;
    this.state = plan.priorState.clone();
    this.recorder = recorder;
    this.#search = new SecretSearch(plan.priorState, walk.context.schemas, plan.changes);
    this.changes = new Map(
      plan.changes.filter(({ deposed }) => deposed === undefined).map((change) => [change.addr.id, change]),
    );
    // As in the peers, create_before_destroy is stored as it spreads from blocks outside the targets too.
    const { hasNode } = select(walk.graph, { ...plan, targets: [] }, resourceDependencies(walk.graph));
    this.bookkeeping = bookkeeper(walk, hasNode);
    this.#invocations = groupBy(plan.invocations, ({ trigger }) =>
      trigger ? momentKey(trigger.event, trigger.resource, trigger.deposed) : '',
    );
  }

  invocations(event: ActionEvent, addr: InstanceAddr, deposed?: string): readonly ActionInvocation[] {
    return this.#invocations.get(momentKey(event, addr, deposed)) ?? [];
  }

  /** As in the plan, for an object that a provider has just made or read. It may bring a secret that was unknown then. */
  hideFoundSecrets({ addr, schema }: Subject, object: Value, config: Value): Value {
    this.#search.addPassed(addr, object);
    return this.#search.hideUnexplained(object, impliedType(schema.block), config);
  }

  /** Stores or removes an object, and waits until that is safe. */
  store(
    addr: InstanceAddr,
    deposed: string | undefined,
    home: ProviderPlace,
    object: StoredObject | undefined,
  ): Promise<void> {
    this.state.setObject(addr, deposed, home, object);
    return this.recorder.changed(addr);
  }
}

function momentKey(event: ActionEvent, addr: InstanceAddr, deposed = ''): string {
  return `${event} ${deposed} ${addr.id}`;
}

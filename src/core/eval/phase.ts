import type { ModuleAddr } from '../../model/addrs/index.ts';
import type { Range } from '../../base/index.ts';
import type { Value } from '../../language/values/index.ts';
import type { ModuleInstance, Outcome, Status } from './cell.ts';
import type { Evaluator } from './evaluator.ts';
import type { NodeOf, ResourceNode } from './graph.ts';
import type { CallProvider } from './provider-functions.ts';
import type { Recall } from './recall.ts';
import type { Surroundings } from './scope.ts';

/** A value given for a root variable, not yet converted to its type. */
export interface InputValue {
  readonly value: Value;
  /** Its place in a variable file. */
  readonly range?: Range | undefined;
  /** Where it came from otherwise, like `-var` or `TF_VAR_name`. */
  readonly origin?: string | undefined;
  /** It comes from a plan, which has warned about it already. */
  readonly isPlanned?: boolean | undefined;
}

/** All that differs between validating, planning, applying and inspecting. The evaluator asks, and never tests which it is. */
export interface Phase {
  readonly surroundings: Surroundings;
  /** Told of each module call whose instance keys are made from a secret. */
  readonly hideKeysOf?: ((block: string) => void) | undefined;
  readonly callProvider: CallProvider;
  /** `unknown` makes every variable an unknown of its type. */
  readonly variables: ReadonlyMap<string, InputValue> | 'unknown';
  /**
   * What an unknown `count` or `for_each` does. `defer` holds back all that follows from it, `tolerate` only makes
   * its value unknown, and `always` treats every one as unknown, and a module's outputs too.
   */
  readonly unknownExpansion: 'error' | 'defer' | 'tolerate' | 'always';
  /** What a failed precondition, postcondition or validation is. */
  readonly conditions: {
    readonly resource: 'error' | 'warning' | 'dry' | 'skip';
    readonly output: 'error' | 'warning' | 'skip';
    readonly variable?: 'error' | 'skip';
  };
  /** What a `check` block does: `preview` also warns of assertions that cannot be decided yet. */
  readonly assertions: 'preview' | 'final' | 'dry' | 'skip';

  /** Results of earlier evaluations that still hold in this phase. */
  readonly recall?: Recall | undefined;
  /** What failed counts as unknown, so that the mistakes in its dependants are found too. */
  readonly keepsGoing?: boolean | undefined;
  /** Outputs that are not evaluated again, by address. */
  readonly knownOutputs?: ReadonlyMap<string, Value> | undefined;
  /** An object of outputs that stands for a module instance, inside which nothing is then evaluated. */
  readonly moduleStandIn?: ((addr: ModuleAddr) => Value | undefined) | undefined;

  /** The value of a resource block. It awaits `evaluator.inputs` itself, if it needs them. */
  resource(node: ResourceNode, module: ModuleInstance, evaluator: Evaluator): Promise<Outcome>;
  /** Work on a node that has no value, once its inputs are ready. False if that failed. */
  visit?(
    node: NodeOf<'provider' | 'import' | 'trigger' | 'probe'>,
    module: ModuleInstance,
    status: Status,
    evaluator: Evaluator,
  ): Promise<boolean>;
}

import type { InstanceAddr, Pattern, Selector, Target } from '../../../model/addrs/index.ts';
import type { InputValue } from '../../eval/index.ts';
import type { PlanMode, ResourceChange } from '../../../model/plan/index.ts';

export interface PlanOptions {
  readonly mode: PlanMode;
  readonly variables: ReadonlyMap<string, InputValue>;
  /** RFC 3339, in whole seconds. */
  readonly timestamp: string;
  /** `changed` reads only the objects that a plan against the stored state would change. */
  readonly refresh: 'all' | 'changed' | 'none';
  readonly targets: readonly Selector[];
  readonly excludes: readonly Selector[];
  readonly replace: readonly (InstanceAddr | Pattern)[];
  /** The engine only warns of one that matches nothing. The gate enforces them. */
  readonly protect?: readonly Pattern[] | undefined;
  /** Actions to run on their own. The mode is then refresh-only. */
  readonly invoke?: readonly Target[] | undefined;
  /** An unknown `count` or `for_each` leaves its block for a later round instead of failing. */
  readonly allowDeferral?: boolean | undefined;
  /** Unlike `-refresh-only`, it sees the instances that have no object yet, and leaves the outputs that read them alone. */
  readonly isRefreshCommand?: boolean | undefined;
  /** The plan will not be saved or exported, so it needs its relevant attributes only to choose the drift to show. */
  readonly isOnlyShown?: boolean | undefined;
  /** It will be applied on its own, so no later round learns what it changed. */
  readonly isSaved?: boolean | undefined;
  /** For the clean-up after a test. */
  readonly ignoresPreventDestroy?: boolean | undefined;
  /** What earlier rounds applied. Those instances stay as they are, or one keyed on the time would change in every round. */
  readonly earlier?: readonly ResourceChange[] | undefined;
  /** An import with no resource block gets one written for it, which goes to this file. */
  readonly generateConfigOut?: string | undefined;
}

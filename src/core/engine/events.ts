import type { InstanceAddr } from '../../model/addrs/index.ts';
import type { ActionInvocation } from '../../model/plan/index.ts';
import type { Value } from '../../language/values/index.ts';

/** One step on one object. A replacement is a `create` and a `delete`. */
export type Step = 'create' | 'update' | 'delete' | 'read';

interface AboutObject {
  readonly addr: InstanceAddr;
  readonly deposed?: string | undefined;
}

/** What the engine tells the outside as it works. A `value` carries its sensitive marks, and may be null. */
export type EngineEvent =
  | (AboutObject & { readonly type: 'refresh-start' | 'refresh-complete' | 'refresh-errored'; readonly value: Value })
  /** `value` is the object before the step at the start, and after it at the end. */
  | (AboutObject & {
      readonly type: 'apply-start' | 'apply-complete' | 'apply-errored';
      readonly step: Step;
      readonly value: Value;
    })
  | (AboutObject & {
      readonly type: 'import-prepare' | 'import-start' | 'import-complete';
      readonly id: string;
      readonly isSecret: boolean;
    })
  | (AboutObject & {
      readonly type: 'provision-start' | 'provision-complete' | 'provision-errored';
      readonly provisioner: string;
    })
  | (AboutObject & { readonly type: 'provision-output'; readonly provisioner: string; readonly line: string })
  | (AboutObject & {
      readonly type: 'ephemeral-start' | 'ephemeral-complete' | 'ephemeral-errored';
      readonly step: 'open' | 'renew' | 'close';
    })
  | (AboutObject & {
      readonly type: 'retry';
      readonly cause: string;
      readonly attempt: number;
      readonly attempts: number;
      readonly pauseMs: number;
    })
  | { readonly type: 'action-start' | 'action-complete'; readonly invocation: ActionInvocation }
  | {
      readonly type: 'action-progress' | 'action-errored';
      readonly invocation: ActionInvocation;
      readonly message: string;
    }
  /** From now on, people must not see the instance keys of this block. */
  | { readonly type: 'secret-keys'; readonly block: string }
  /** An interrupt came: nothing new starts, and work in flight is awaited. */
  | { readonly type: 'stopping' };

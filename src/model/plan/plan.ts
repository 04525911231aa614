import type { AttributePattern, InstanceAddr, ProviderConfigAddr, Selector } from '../addrs/index.ts';
import type { ActionEvent, OnActionFailure, CheckResult } from '../../base/index.ts';
import type { State } from '../state/index.ts';
import type { Path, Value } from '../../language/values/index.ts';

export type PlanMode = 'normal' | 'destroy' | 'refresh-only';

export type Action =
  | 'no-op'
  | 'create'
  | 'read'
  | 'update'
  | 'delete'
  | 'delete-then-create'
  | 'create-then-delete'
  | 'forget'
  | 'create-then-forget';

/** Spelt as `action_reason` in the plan's JSON. */
export type ActionReason =
  | 'replace_because_tainted'
  | 'replace_because_cannot_update'
  | 'replace_by_request'
  | 'replace_by_triggers'
  | 'delete_because_no_resource_config'
  | 'delete_because_wrong_repetition'
  | 'delete_because_count_index'
  | 'delete_because_each_key'
  | 'delete_because_enabled_false'
  | 'delete_because_no_module'
  | 'delete_because_no_move_target'
  | 'forgot_because_lifecycle_destroy_in_config'
  | 'forgot_because_lifecycle_destroy_in_state'
  | 'read_because_config_unknown'
  | 'read_because_dependency_pending'
  | 'read_because_check_nested';

export interface Importing {
  readonly id?: string | undefined;
  readonly identity?: Value | undefined;
  /** The id or the identity is made from a secret. */
  readonly isSecret?: boolean | undefined;
}

export interface ResourceChange {
  readonly addr: InstanceAddr;
  /** Set only when the object has moved. */
  readonly previousAddr?: InstanceAddr | undefined;
  readonly deposed?: string | undefined;
  readonly provider: ProviderConfigAddr;
  readonly providerKey: string | undefined;
  readonly action: Action;
  readonly reason?: ActionReason | undefined;
  /** Typed by the resource's schema, null where there is no object, and carrying every sensitive mark. */
  readonly before: Value;
  readonly after: Value;
  readonly replacePaths?: readonly Path[] | undefined;
  readonly beforeIdentity?: Value | undefined;
  readonly afterIdentity?: Value | undefined;
  readonly importing?: Importing | undefined;
  readonly generatedConfig?: string | undefined;
  readonly private?: Uint8Array | undefined;
  /** The object's dependencies before the refresh added the configuration's. They win when the two conflict. */
  readonly storedDependencies?: readonly string[] | undefined;
  /** What `loam.hcl` had this update ignore. The apply ignores the same, whatever that file says by then. */
  readonly ignores?: readonly AttributePattern[] | undefined;
  /** Those of them that held a change back, as they are written. */
  readonly ignored?: readonly string[] | undefined;
}

/** Of a root output. The values have no mark but the hidden one. */
export interface OutputChange {
  readonly name: string;
  readonly action: 'no-op' | 'create' | 'update' | 'delete';
  readonly before: Value;
  readonly after: Value;
  readonly sensitive: boolean;
}

/** One run of an `action` block: triggered by a resource's change, or asked for with `-invoke`. */
export interface ActionInvocation {
  readonly addr: InstanceAddr;
  readonly provider: ProviderConfigAddr;
  readonly providerKey: string | undefined;
  readonly config: Value;
  readonly trigger:
    | {
        readonly resource: InstanceAddr;
        /** The key of the object that is deleted, if it is a deposed one. */
        readonly deposed?: string | undefined;
        readonly event: ActionEvent;
        readonly onFailure?: OnActionFailure | undefined;
        readonly blockIndex: number;
        readonly listIndex: number;
      }
    | undefined;
  /** Under `-invoke`, the instance that an action reads as `caller`. */
  readonly caller?: InstanceAddr | undefined;
}

/** A block that cannot be planned until this plan is applied. */
export interface Deferral {
  /** A resource or a module call, in one module instance. */
  readonly address: string;
  /** `dependant_deferred`: it would delete an object that a deferred one depends on. */
  readonly reason:
    | 'instance_count_unknown'
    | 'provider_config_unknown'
    | 'absent_prereq'
    | 'deferred_prereq'
    | 'dependant_deferred';
}

/** An attribute that a planned change reads. Only drift in these is shown to people. */
export interface RelevantAttribute {
  readonly addr: InstanceAddr;
  readonly path: Path;
}

/** What one policy says of one object, provider or module. A silent pass has none. */
export interface Verdict {
  readonly policy: string;
  readonly level: 'advisory' | 'mandatory' | 'mandatory_overridable';
  readonly result: 'allow' | 'deny' | 'overridden' | 'unknown';
  readonly address: string;
  /** Never made from a secret. */
  readonly message: string;
  /** Like `policies/tags.policy.hcl:7`. */
  readonly policyPlace: string;
  /** Where the configuration declares it, if it still does. */
  readonly place: string | undefined;
}

/** A `moved` block that would turn a replacement into a rename. */
export interface SuggestedMove {
  /** The folder of the module that it belongs in, to which the addresses are relative. */
  readonly dir: string;
  readonly from: string;
  readonly to: string;
}

export interface Plan {
  readonly mode: PlanMode;
  /** RFC 3339, in whole seconds. */
  readonly timestamp: string;
  /** The root variables, as given (or defaulted). Ephemeral ones are left out. */
  readonly variables: ReadonlyMap<string, Value>;
  /** Where each given one came from, like `-var` or `prod.tfvars:3`. */
  readonly variableOrigins?: ReadonlyMap<string, string> | undefined;
  /** The ephemeral variables that were given, and so must be given again to apply. */
  readonly applyTimeVariables: readonly string[];
  readonly targets: readonly Selector[];
  readonly excludes: readonly Selector[];
  /** Sorted by address, no-ops included. Data sources appear only when their read waits for apply. */
  readonly changes: readonly ResourceChange[];
  /** What changed outside: `update`, `delete`, or `no-op` for a bare move. */
  readonly drift: readonly ResourceChange[];
  readonly outputs: readonly OutputChange[];
  /**
   * The outputs of every module that are known already, by address, which the apply takes as they are.
   * As in the peers, a saved plan does not hold them (test/known-outputs-keep-their-planned-value).
   */
  readonly knownOutputs?: ReadonlyMap<string, Value> | undefined;
  readonly invocations: readonly ActionInvocation[];
  readonly deferred: readonly Deferral[];
  /** What `-replace` named and the deferrals left for a later round. */
  readonly owedReplacements?: readonly InstanceAddr[] | undefined;
  /** The blocks whose instance keys are made from a secret, like `aws_iam_user.all` or `module.team`. */
  readonly secretKeys?: readonly string[] | undefined;
  /** Whether each secret in its new values has a mark, so that a common word without one may be shown. */
  readonly hasTracedSecrets?: boolean | undefined;
  /** The protected objects that `-allow-destroy` lets it destroy. */
  readonly allowedDeletions?: readonly string[] | undefined;
  readonly verdicts?: readonly Verdict[] | undefined;
  readonly suggestedMoves?: readonly SuggestedMove[] | undefined;
  readonly relevantAttributes: readonly RelevantAttribute[];
  readonly checks: readonly CheckResult[];
  /** The stored state after moves, upgrades and refreshing. Its objects are at their current schema version. */
  readonly priorState: State;
  /** Whether applying it would do anything. */
  readonly applyable: boolean;
  /** False when targets or deferrals left something out. */
  readonly complete: boolean;
  readonly errored: boolean;
}

export function isReplace(action: Action): boolean {
  return action === 'delete-then-create' || action === 'create-then-delete' || action === 'create-then-forget';
}

export interface ChangeCounts {
  add: number;
  change: number;
  remove: number;
  import: number;
  forget: number;
  invocations: number;
}

export function countChanges(plan: Pick<Plan, 'changes' | 'invocations'>): ChangeCounts {
  const counts = { add: 0, change: 0, remove: 0, import: 0, forget: 0, invocations: plan.invocations.length };
  for (const { addr, action, importing } of plan.changes) {
    if (addr.resource.mode !== 'managed') continue;
    if (importing) counts.import++;
    if (action === 'update') counts.change++;
    if (action.includes('create')) counts.add++;
    if (action.includes('delete')) counts.remove++;
    if (action.includes('forget')) counts.forget++;
  }
  return counts;
}

/** The whole of loam's library. Fields with snake_case names are those of Terraform's JSON formats. */

/** Starts nothing and reads nothing: each method does its own work, and leaves no process or lock behind. */
export declare function open(folder: string, options?: OpenOptions): Project;

export interface OpenOptions {
  /** For loam, the providers and the provisioners, in place of `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** In place of the one that is selected in the folder. */
  readonly workspace?: string | undefined;
}

/** Each method rejects with a `LoamError` if the command of the same name would fail, or over an option that it lacks. */
export interface Project {
  init(options?: InitOptions): Promise<void>;
  /** An invalid configuration is a result, not a rejection. */
  validate(options?: ReadOptions): Promise<Validation>;
  plan(options?: PlanOptions): Promise<Plan>;
  /** Carries out exactly that plan, and refuses if the state has changed since it was made. */
  apply(plan: SavedPlan, options?: ApplyOptions): Promise<Outputs>;
  /** The plan as people read it. No format holds secrets. */
  review(plan: SavedPlan, options?: ReviewOptions): Promise<string>;
  /** What `loam why ADDRESS` prints for that plan. */
  why(plan: SavedPlan, address: string, options?: ReadOptions): Promise<string>;
  /** A test that fails is a result, not a rejection. */
  test(options?: TestOptions): Promise<TestResult>;
  outputs(options?: ReadOptions): Promise<Outputs>;
  /** What `loam show -json` prints. It holds sensitive values in the clear. */
  state(options?: ReadOptions): Promise<StateJson>;
  workspaces(options?: ReadOptions): Promise<string[]>;
  /** It selects nothing: name the workspace in `open`. */
  createWorkspace(name: string, options?: ReadOptions & LockOptions): Promise<void>;
  /** It needs `force` if the workspace still tracks objects. */
  deleteWorkspace(
    name: string,
    options?: ReadOptions & LockOptions & { readonly force?: boolean | undefined },
  ): Promise<void>;
}

export type SavedPlan = Pick<Plan, 'file'>;

/** Variables matter here only where module sources, the backend or the encryption settings read them. */
export interface ReadOptions extends CallOptions, VariableOptions {}

export interface CallOptions {
  /** Like one Ctrl-C: what has begun finishes and is saved, and then the call rejects. */
  readonly signal?: AbortSignal | undefined;
  /** If it throws, the call is stopped as by `signal`, and rejects with what was thrown. */
  readonly onEvent?: ((event: Event) => void) | undefined;
}

export interface VariableOptions {
  /** They beat variable files and the environment. */
  readonly variables?: Readonly<Record<string, InputValue>> | undefined;
  /** Read in order, after the automatic files. Relative paths start from the project's folder. */
  readonly varFiles?: readonly string[] | undefined;
}

export interface LockOptions {
  /** How long to wait for a state that is locked. The default is not at all. */
  readonly lockTimeoutMs?: number | undefined;
}

export interface InitOptions extends CallOptions, VariableOptions, LockOptions {
  readonly upgrade?: boolean | undefined;
  /** False leaves the backend alone, which is enough for `validate`. */
  readonly backend?: boolean | undefined;
  readonly backendConfig?: Readonly<Record<string, string>> | undefined;
  readonly lockfile?: 'readonly' | undefined;
}

export interface RunOptions extends CallOptions, VariableOptions, LockOptions {
  /** Patterns of objects that may not be destroyed or replaced. They add to any `-protect` in `TF_CLI_ARGS`. */
  readonly protect?: readonly string[] | undefined;
  /** Addresses of protected objects that may be destroyed or replaced all the same. */
  readonly allowDestroy?: readonly string[] | undefined;
  /** Folders of policies. They add to those of `loam.hcl` and `TF_CLI_ARGS`. */
  readonly policies?: readonly string[] | undefined;
  /** Names of `mandatory_overridable` policies that may fail. */
  readonly overridePolicies?: readonly string[] | undefined;
  /** A number is exact. Without one, the refresh finds its own pace, and with `auto` all work does. */
  readonly parallelism?: number | 'auto' | undefined;
}

export interface PlanOptions extends RunOptions {
  readonly mode?: 'normal' | 'destroy' | 'refresh-only' | undefined;
  readonly refresh?: boolean | undefined;
  /** An empty list is refused, since it would mean everything. */
  readonly targets?: readonly string[] | undefined;
  readonly exclude?: readonly string[] | undefined;
  readonly replace?: readonly string[] | undefined;
  /** Leaves what has an unknown `count`, `for_each` or provider for a later plan, instead of failing. */
  readonly converge?: boolean | undefined;
}

/** Only ephemeral variables need to be given again. */
export interface ApplyOptions extends RunOptions {}

export interface ReviewOptions extends ReadOptions {
  /** The default is `text`. */
  readonly format?: 'text' | 'summary' | 'markdown' | 'html' | undefined;
  /** The most that the Markdown may take. */
  readonly maxBytes?: number | undefined;
}

export interface TestOptions extends CallOptions, VariableOptions {
  /** Only these test files. */
  readonly filter?: readonly string[] | undefined;
  readonly testDirectory?: string | undefined;
  /** A number is exact. Without one, the refresh finds its own pace, and with `auto` all work does. */
  readonly parallelism?: number | 'auto' | undefined;
}

export interface TestResult {
  readonly passed: boolean;
  readonly files: readonly (TestVerdict & {
    readonly path: string;
    readonly runs: readonly (TestVerdict & { readonly name: string })[];
  })[];
}

export interface TestVerdict {
  readonly status: 'pass' | 'fail' | 'error' | 'skip' | 'pending';
  readonly diagnostics: readonly Diagnostic[];
}

export interface StateJson {
  readonly format_version: string;
  /** Absent if there is no state yet. */
  readonly values?: { readonly outputs?: Outputs; readonly root_module: StateModule };
  readonly [field: string]: unknown;
}

export interface StateModule {
  readonly resources?: readonly {
    readonly address: string;
    readonly values: Readonly<Record<string, JsonValue>>;
    readonly [field: string]: unknown;
  }[];
  readonly child_modules?: readonly StateModule[];
}

export interface Validation {
  readonly valid: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export interface Plan {
  /** Whether applying it would change anything. */
  readonly hasChanges: boolean;
  /** Under `converge`: the blocks that need another plan once this one is applied. */
  readonly waiting: readonly string[];
  /** What `loam show -json` prints. It holds sensitive values in the clear. */
  readonly json: PlanJson;
  /** What `loam plan -out` writes. Keep it as safe as the state. */
  readonly file: Uint8Array;
}

export interface PlanJson {
  readonly format_version: string;
  readonly resource_changes?: readonly ResourceChange[];
  readonly resource_drift?: readonly ResourceChange[];
  readonly output_changes?: Readonly<Record<string, Change>>;
  readonly [field: string]: unknown;
}

export interface ResourceChange {
  readonly address: string;
  readonly mode: 'managed' | 'data';
  readonly type: string;
  readonly name: string;
  readonly change: Change;
  readonly [field: string]: unknown;
}

export interface Change {
  /** A replacement has two, in their order. */
  readonly actions: readonly ('no-op' | 'create' | 'read' | 'update' | 'delete' | 'forget')[];
  readonly before: JsonValue;
  readonly after?: JsonValue;
  readonly [field: string]: unknown;
}

export type Outputs = Readonly<Record<string, Output>>;

export interface Output {
  /** In the clear, even if it is sensitive. */
  readonly value: JsonValue;
  readonly type: JsonValue;
  readonly sensitive: boolean;
}

/** One message of the command's `-json` stream. Later releases may add types. */
export interface Event {
  /** Like `planned_change`, `apply_start`, `apply_complete` or `diagnostic`. */
  readonly type: string;
  readonly '@level': string;
  readonly '@message': string;
  readonly '@timestamp': string;
  readonly diagnostic?: Diagnostic;
  readonly hook?: {
    readonly resource?: { readonly addr: string };
    readonly action?: string;
    readonly [field: string]: unknown;
  };
  readonly [field: string]: unknown;
}

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  /** Like `saved-plan-is-stale`. It stays the same when the words change. */
  readonly code: string;
  readonly summary: string;
  readonly detail: string;
  readonly address?: string;
  readonly range?: { readonly filename: string; readonly start: Position; readonly end: Position };
}

export interface Position {
  readonly line: number;
  readonly column: number;
  readonly byte: number;
}

export type JsonValue =
  | null
  | boolean
  | number
  | ExactNumber
  | string
  | readonly JsonValue[]
  | { readonly [key: string]: JsonValue };

export type InputValue = JsonValue | bigint | readonly InputValue[] | { readonly [key: string]: InputValue };

/** A number that JavaScript would round. As text and in JSON it has all its digits; in arithmetic it is the nearest `number`. */
export declare class ExactNumber extends Number {
  constructor(digits: string);
  readonly rawJSON: string;
}

export declare class LoamError extends Error {
  constructor(diagnostics: readonly Diagnostic[], options?: { cause?: unknown });
  /** Warnings too. */
  readonly diagnostics: readonly Diagnostic[];
}

import type { ProviderConfigAddr, ProviderSource, ResourceName, Target } from '../addrs/index.ts';
import type { ActionEvent, OnActionFailure, Diagnostics, Range, SourceFile, Peer } from '../../base/index.ts';
import type {
  Attribute,
  Block,
  Body,
  Expression,
  Scope,
  Traversal,
  TraversalStep,
  TypeDefaults,
} from '../../language/hcl/index.ts';
import type { Type, Value } from '../../language/values/index.ts';

/** One node of the module tree: a module as one particular call uses it. */
export interface Config {
  /** Like `module.a.module.b`; empty for the root. */
  readonly path: string;
  /** Like `a.b`: the key in `modules.json`. */
  readonly key: string;
  readonly parent: Config | undefined;
  readonly call: ModuleCall | undefined;
  /** The call's source and version constraint, once evaluated; empty for the root. */
  readonly source: string;
  readonly versionConstraint: string | undefined;
  /** The installed version of a registry module. */
  readonly version: string | undefined;
  readonly module: Module;
  readonly children: ReadonlyMap<string, Config>;
  /** The provider that a local name means here: declared, handed over by the call, or implied. */
  providerSource(localName: string): ProviderSource;
  /** The configuration that a reference leads to, through inheritance and `providers = { … }`. */
  resolveProvider(reference: ProviderReference): ResolvedProvider;
}

export interface ResolvedProvider {
  readonly addr: ProviderConfigAddr;
  /** The module that holds the block: the root, for an implied one. */
  readonly owner: Config;
  readonly block: ProviderBlock | undefined;
  /** For a block with `for_each`: the key expression, and the call that has it (none if the reference itself does). */
  readonly key: { readonly expression: Expression; readonly passedTo: Config | undefined } | undefined;
}

/** The files of one folder, with overrides merged. It is shared by every call that uses the folder. */
export interface Module {
  /** Relative to the working directory, with forward slashes: the value of `path.module`. */
  readonly dir: string;
  readonly files: readonly SourceFile[];
  readonly variables: ReadonlyMap<string, Variable>;
  readonly locals: ReadonlyMap<string, Attribute>;
  readonly outputs: ReadonlyMap<string, Output>;
  /** Every mode (managed, data, ephemeral, list, action), by `ResourceName.id`. Includes those in checks. */
  readonly resources: ReadonlyMap<string, Resource>;
  readonly moduleCalls: ReadonlyMap<string, ModuleCall>;
  /** By `name` or `name.alias`. */
  readonly providers: ReadonlyMap<string, ProviderBlock>;
  readonly requiredProviders: ReadonlyMap<string, RequiredProvider>;
  /** By the provider's local name. */
  readonly providerMetas: ReadonlyMap<string, Block>;
  readonly checks: ReadonlyMap<string, Check>;
  readonly moved: readonly Moved[];
  readonly removed: readonly Removed[];
  readonly imports: readonly Import[];
  readonly backend: BackendBlock | undefined;
  readonly encryption: Block | undefined;
  readonly requiredVersions: readonly VersionConstraint[];
  /** From the `compatible_with` of `language` blocks. */
  readonly openTofuVersions: readonly VersionConstraint[];
}

export interface Condition {
  readonly condition: Expression;
  readonly errorMessage: Expression;
  readonly range: Range;
}

export interface Variable {
  readonly name: string;
  /** The block's header, here and below. */
  readonly range: Range;
  /** Dynamic when there is no `type`. It keeps its optional attributes. */
  readonly type: Type;
  readonly hasType: boolean;
  readonly typeDefaults: TypeDefaults | undefined;
  /** Already converted to the type. Absent for a required variable. */
  readonly default: Value | undefined;
  readonly description: string | undefined;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly nullable: boolean;
  readonly const: boolean;
  readonly deprecated: string | undefined;
  readonly validations: readonly Condition[];
}

export interface Output {
  readonly name: string;
  readonly range: Range;
  readonly value: Expression;
  readonly type: Type | undefined;
  readonly typeDefaults: TypeDefaults | undefined;
  readonly description: string | undefined;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
  readonly deprecated: string | undefined;
  readonly dependsOn: readonly Traversal[];
  readonly preconditions: readonly Condition[];
}

export interface Repetition {
  readonly count: Expression | undefined;
  readonly forEach: Expression | undefined;
  readonly enabled: Expression | undefined;
}

export interface ProviderReference {
  readonly name: string;
  readonly alias: string | undefined;
  /** The `[each.key]` of a provider with `for_each`. */
  readonly key: Expression | undefined;
  /** Absent when the reference is implied by the resource's type. */
  readonly range: Range | undefined;
}

export interface Resource extends Repetition {
  readonly addr: ResourceName;
  readonly range: Range;
  readonly typeRange: Range;
  /** What the provider's schema describes: no meta-arguments. For an action or a list, its `config` block. */
  readonly body: Body;
  readonly provider: ProviderReference;
  readonly dependsOn: readonly Traversal[];
  readonly preconditions: readonly Condition[];
  readonly postconditions: readonly Condition[];
  /** The `check` block that a data source stands in. */
  readonly check: string | undefined;
  // Managed resources only.
  readonly createBeforeDestroy: boolean | undefined;
  readonly preventDestroy: Expression | undefined;
  /** False for `lifecycle { destroy = false }`. */
  readonly destroy: boolean;
  /** Each path starts at the resource's own attributes. */
  readonly ignoreChanges: readonly (readonly TraversalStep[])[] | 'all';
  readonly replaceTriggeredBy: readonly Expression[];
  readonly actionTriggers: readonly ActionTrigger[];
  readonly provisioners: readonly Provisioner[];
  readonly connection: Block | undefined;
  // Lists only.
  readonly includeResource: Expression | undefined;
  readonly limit: Expression | undefined;
}

export interface ActionTrigger {
  readonly events: readonly ActionEvent[];
  readonly onFailure: OnActionFailure | undefined;
  readonly actions: readonly Expression[];
  readonly condition: Expression | undefined;
  readonly range: Range;
}

export interface Provisioner {
  readonly type: string;
  readonly range: Range;
  readonly body: Body;
  readonly when: 'create' | 'destroy';
  readonly onFailure: 'fail' | 'continue';
  readonly connection: Block | undefined;
}

export interface ModuleCall extends Repetition {
  readonly name: string;
  readonly range: Range;
  readonly source: Expression;
  readonly version: Expression | undefined;
  /** The loader has checked them against the child's variables. */
  readonly inputs: ReadonlyMap<string, Attribute>;
  /** The block without its meta-arguments. */
  readonly body: Body;
  readonly providers: readonly { readonly inChild: ProviderReference; readonly inParent: ProviderReference }[];
  readonly dependsOn: readonly Traversal[];
  readonly ignoreNestedDeprecations: boolean;
}

export interface ProviderBlock {
  readonly name: string;
  readonly alias: string | undefined;
  readonly range: Range;
  readonly body: Body;
  readonly forEach: Expression | undefined;
  /** It sets nothing, so in a child module it only stands for a configuration that the caller may pass. */
  readonly isEmpty: boolean;
  /** The deprecated `version` argument. */
  readonly version: VersionConstraint | undefined;
}

export interface VersionConstraint {
  readonly text: string;
  readonly range: Range;
}

export interface RequiredProvider {
  readonly name: string;
  readonly range: Range;
  /** As written, which may be without a host. */
  readonly source: string | undefined;
  readonly version: VersionConstraint | undefined;
  readonly aliases: readonly string[];
  /** What reads variables or locals. The loader works these out for each call of the module. */
  readonly computed?: { readonly source?: Expression; readonly version?: Expression } | undefined;
}

export interface Check {
  readonly name: string;
  readonly range: Range;
  readonly data: Resource | undefined;
  readonly asserts: readonly Condition[];
}

export interface Moved {
  readonly from: Target;
  readonly to: Target;
  readonly range: Range;
}

export interface Removed {
  readonly from: Target;
  /** Undefined if the block does not say. */
  readonly destroy: boolean | undefined;
  readonly provisioners: readonly Provisioner[];
  readonly connection: Block | undefined;
  readonly range: Range;
}

export interface Import {
  /** The address, relative to the block's module. Any key in it may be an expression. */
  readonly to: {
    readonly modules: readonly { readonly name: string; readonly key: Expression | undefined }[];
    readonly resource: ResourceName;
    readonly key: Expression | undefined;
    readonly range: Range;
  };
  readonly id: Expression | undefined;
  readonly identity: Expression | undefined;
  readonly forEach: Expression | undefined;
  readonly provider: ProviderReference | undefined;
  readonly range: Range;
}

/** A `backend` block, or the `cloud` block with the type "cloud". */
export interface BackendBlock {
  readonly type: string;
  readonly body: Body;
  readonly range: Range;
}

/** Where the loader gets files: the disk, or the copy inside a saved plan. */
export interface ConfigFiles {
  /** The names of the files (not folders) in a folder; undefined if there is no such folder. */
  list(dir: string): readonly string[] | undefined;
  read(path: string): Uint8Array;
  /** An editor has parsed its files already, and reports their syntax errors itself. */
  readonly parsed?: ((path: string) => { source: SourceFile; body: Body } | undefined) | undefined;
}

export interface ModuleRequest {
  readonly key: string;
  readonly call: ModuleCall;
  readonly source: string;
  readonly versionConstraint: string | undefined;
  readonly parentDir: string;
  readonly parentKey: string;
}

/** What expressions can use before anything is planned: in module sources, backends and encryption settings. */
export interface EarlyInputs {
  /** The value given for a root variable. Asked only when an expression needs it. */
  rootVariable(variable: Variable, sink: Diagnostics): Value | undefined;
  /** Finds a built-in function by its plain name. */
  readonly function?: Scope['function'] | undefined;
  readonly workspace?: (() => string) | undefined;
  readonly cwd?: string | undefined;
}

/** The input of `loadConfig(options, sink): Promise<Config>`, which gives a partial tree after errors. */
export interface LoadOptions extends EarlyInputs {
  readonly files: ConfigFiles;
  readonly rootDir: string;
  /** Finds or installs a called module; on failure it reports why. Siblings are asked for at once. */
  locate(request: ModuleRequest, sink: Diagnostics): Promise<{ dir: string; version?: string | undefined } | undefined>;
  /** The host for a provider source written without one, given its `namespace/type`. */
  defaultHost(provider: string): string;
  /** Which tool the project follows, if that is known. */
  readonly peer?: () => Peer | undefined;
  /** A release that satisfies `required_version` as well as the one that loam speaks. */
  readonly terraformVersion: string;
  /** Called when only that release meets a module's constraint. */
  readonly onStandIn?: (() => void) | undefined;
  /** Also read the root's `.tfquery.hcl` files, which hold `list` blocks. */
  readonly includeQueries?: boolean | undefined;
  /** Loads the calls of a module that has errors too, as far as that is possible. */
  readonly keepsGoing?: boolean | undefined;
}

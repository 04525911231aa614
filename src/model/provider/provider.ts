import type { ProviderSchema } from '../schema/index.ts';
import type { Path, Value } from '../../language/values/index.ts';

/** One provider package. */
export interface ProviderFactory {
  /** Memoised. Rejects with a `Failure`. */
  schema(): Promise<ProviderSchema>;
  /** A new, unconfigured instance, for one provider configuration. Rejects with a `Failure`. */
  start(): Promise<Provider>;
}

/**
 * One running provider. Values go in with their marks ignored, and come out unmarked, of the schema's type.
 * No method rejects: a crash or a bad answer is an error diagnostic, with null in place of the values.
 * Validation and function calls need no `configure`. An absent identity is `undefined`, never a null value.
 */
export interface Provider {
  validateProviderConfig(request: { config: Value }): Promise<ProviderResponse>;
  validateResourceConfig(request: ConfigRequest): Promise<ProviderResponse>;
  validateDataConfig(request: ConfigRequest): Promise<ProviderResponse>;
  validateEphemeralConfig(request: ConfigRequest): Promise<ProviderResponse>;
  validateListConfig(request: ValidateListRequest): Promise<ProviderResponse>;
  validateActionConfig(request: ConfigRequest): Promise<ProviderResponse>;
  configure(request: { config: Value } & Deferrable): Promise<ProviderResponse>;

  upgradeState(request: UpgradeStateRequest): Promise<StateResponse>;
  upgradeIdentity(request: UpgradeIdentityRequest): Promise<IdentityResponse>;
  readResource(request: ReadRequest): Promise<ObjectResponse & MaybeDeferred>;
  planResourceChange(request: PlanRequest): Promise<PlanResponse>;
  applyResourceChange(request: ApplyRequest): Promise<ApplyResponse>;
  importResource(request: ImportRequest): Promise<ImportResponse>;
  moveResourceState(request: MoveRequest): Promise<ObjectResponse>;
  /** Needs the `generateResourceConfig` capability. */
  generateResourceConfig(request: { type: string; state: Value }): Promise<ProviderResponse & { config: Value }>;
  /** Only the built-in provider uses the instance's `address`, and gives private data to store with the result. */
  readDataSource(
    request: ConfigRequest & WithMeta & Deferrable & { readonly address?: string },
  ): Promise<ObjectResponse & MaybeDeferred>;

  openEphemeral(request: ConfigRequest & Deferrable): Promise<OpenResponse>;
  renewEphemeral(request: LeaseRequest): Promise<RenewResponse>;
  closeEphemeral(request: LeaseRequest): Promise<ProviderResponse>;

  callFunction(request: { name: string; args: readonly Value[] }): Promise<FunctionResponse>;
  planAction(request: ConfigRequest & Deferrable): Promise<ProviderResponse & MaybeDeferred>;
  invokeAction(request: ConfigRequest, onProgress: (message: string) => void): Promise<ProviderResponse>;
  listResource(request: ListRequest): Promise<ListResponse>;

  /** If its process has crashed, starts another with the same configuration. Later calls wait for that. */
  restartIfLost?(): void;
  /** Asks the calls in flight to return early. */
  stop(): Promise<ProviderResponse>;
  /** Ends the instance. Calling it again does nothing. */
  close(): Promise<void>;
}

export interface ProviderDiagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  readonly detail: string;
  /** The part of the configuration that it concerns. */
  readonly path?: Path | undefined;
}

export interface ProviderResponse {
  /** The provider crashed or was ended, so what it had done by then is not known. */
  readonly isUnanswered?: boolean;
  readonly diagnostics: readonly ProviderDiagnostic[];
}

export interface Deferrable {
  /** Lets the provider answer with `deferred`. */
  readonly deferralAllowed?: boolean | undefined;
}

export type DeferralReason = 'unknown' | 'resource_config_unknown' | 'provider_config_unknown' | 'absent_prereq';

export interface MaybeDeferred {
  readonly deferred?: DeferralReason | undefined;
}

export interface WithMeta {
  /** The module's `provider_meta` block, if it has one. */
  readonly providerMeta?: Value | undefined;
}

export interface ConfigRequest {
  readonly type: string;
  readonly config: Value;
}

export interface ValidateListRequest extends ConfigRequest {
  readonly includeResource: Value;
  readonly limit: Value;
}

/** A stored object, undecoded because the schema that wrote it is gone. */
export type RawState = { readonly json: string } | { readonly flatmap: ReadonlyMap<string, string> };

export interface UpgradeStateRequest {
  readonly type: string;
  readonly version: number;
  readonly raw: RawState;
}

export interface UpgradeIdentityRequest {
  readonly type: string;
  readonly version: number;
  readonly json: string;
}

export interface StateResponse extends ProviderResponse {
  readonly state: Value;
}

export interface IdentityResponse extends ProviderResponse {
  readonly identity: Value | undefined;
}

/** A remote object as a provider describes it. Empty private data is `undefined`. */
export interface RemoteObject {
  readonly state: Value;
  readonly private?: Uint8Array | undefined;
  readonly identity?: Value | undefined;
}

export interface ObjectResponse extends ProviderResponse, RemoteObject {}

export interface ReadRequest extends RemoteObject, WithMeta, Deferrable {
  readonly type: string;
}

export interface PlanRequest extends ConfigRequest, WithMeta, Deferrable {
  readonly prior: Value;
  readonly proposed: Value;
  /** In the apply's second plan: the private data that the first one gave. */
  readonly plannedPrivate?: Uint8Array | undefined;
  readonly private?: Uint8Array | undefined;
  readonly identity?: Value | undefined;
}

export interface PlanResponse extends ProviderResponse, MaybeDeferred {
  readonly planned: Value;
  readonly requiresReplace: readonly Path[];
  readonly private?: Uint8Array | undefined;
  readonly identity?: Value | undefined;
  /** The provider's SDK cannot keep the protocol's promises, so its breaches are tolerated. */
  readonly legacyTypeSystem: boolean;
}

export interface ApplyRequest extends ConfigRequest, WithMeta {
  readonly prior: Value;
  readonly planned: Value;
  readonly private?: Uint8Array | undefined;
  readonly identity?: Value | undefined;
}

export interface ApplyResponse extends ObjectResponse {
  readonly legacyTypeSystem: boolean;
}

/** Has an `id` or an `identity`. */
export interface ImportRequest extends Deferrable {
  readonly type: string;
  readonly id?: string | undefined;
  readonly identity?: Value | undefined;
}

export interface ImportResponse extends ProviderResponse, MaybeDeferred {
  readonly objects: readonly (RemoteObject & { readonly type: string })[];
}

export interface MoveRequest {
  /** Like `registry.terraform.io/hashicorp/null`. */
  readonly sourceProvider: string;
  readonly sourceType: string;
  readonly sourceVersion: number;
  readonly sourceState: RawState;
  readonly sourcePrivate?: Uint8Array | undefined;
  readonly sourceIdentity?: { readonly version: number; readonly json: string } | undefined;
  readonly targetType: string;
}

export interface LeaseRequest {
  readonly type: string;
  readonly private?: Uint8Array | undefined;
}

export interface RenewResponse extends ProviderResponse {
  /** Milliseconds since the epoch. */
  readonly renewAt?: number | undefined;
  readonly private?: Uint8Array | undefined;
}

export interface OpenResponse extends RenewResponse, MaybeDeferred {
  readonly result: Value;
}

export interface FunctionResponse {
  readonly result: Value;
  /** Also set when the provider crashed. `argument` is the index of the argument at fault. */
  readonly error?: { readonly message: string; readonly argument?: number | undefined } | undefined;
}

export interface ListRequest extends ConfigRequest {
  readonly includeResource: boolean;
  readonly limit: number;
}

export interface ListedResource {
  readonly displayName: string;
  readonly identity: Value;
  readonly state?: Value | undefined;
}

export interface ListResponse extends ProviderResponse {
  readonly results: readonly ListedResource[];
}

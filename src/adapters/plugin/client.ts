import type { ProviderSource } from '../../model/addrs/index.ts';
import { assert, messageOf, TERRAFORM_VERSION } from '../../base/index.ts';
import type * as rpc from '../../model/provider/index.ts';
import { impliedType, type ProviderSchema, type ResourceSchema, type SchemaMode } from '../../model/schema/index.ts';
import { BOOL, DYNAMIC, NUMBER, Value, type Type } from '../../language/values/index.ts';
import { callFailure } from './call-failure.ts';
import type { Connection } from './connection.ts';
import { GRPC_STATUS, GrpcError } from './grpc.ts';
import { methodPath } from './methods.ts';
import { EMPTY_MESSAGE, type Fields, type Message } from './protobuf.ts';
import {
  clientCapabilities,
  dynamicValue,
  Echo,
  rawState,
  readDeferred,
  readDiagnostics,
  readDynamicValue,
  readPath,
  readPrivate,
  readTimestamp,
} from './wire-values.ts';
import * as FIELD from './fields.ts';

type Answer<Body> = Promise<Body & rpc.ProviderResponse>;
type Settings = { config: Value } & rpc.Deferrable;

/** After a restart has failed, so that not each waiting call starts a process and signs in. */
const RESTART_PAUSE_MS = 1000;

const nothing = (): object => ({});

/** A provider that speaks protocol 5 or 6. */
export class PluginClient implements rpc.Provider {
  readonly #source: ProviderSource;
  readonly #schema: ProviderSchema;
  readonly #connect: () => Promise<Connection>;
  #connection: Connection;
  #settings: Settings | undefined;
  #isLost = false;
  #restarting: Promise<void> | undefined;
  /** The new process, until it has taken the settings. */
  #successor: PluginClient | undefined;
  #restartFailure: { readonly reason: string; readonly at: number } | undefined;

  constructor(
    source: ProviderSource,
    connection: Connection,
    schema: ProviderSchema,
    connect: () => Promise<Connection>,
  ) {
    this.#source = source;
    this.#connection = connection;
    this.#schema = schema;
    this.#connect = connect;
  }

  validateProviderConfig({ config }: { config: Value }): Promise<rpc.ProviderResponse> {
    const request = (): Fields => [
      [FIELD.VALIDATE_PROVIDER_REQUEST.config, dynamicValue(config, impliedType(this.#schema.provider))],
    ];
    return this.#call('ValidateProviderConfig', request, FIELD.VALIDATE_PROVIDER_RESPONSE.diagnostics, nothing);
  }

  validateResourceConfig(request: rpc.ConfigRequest): Promise<rpc.ProviderResponse> {
    return this.#call(
      'ValidateResourceConfig',
      () => this.#configWithCapabilities('managed', request),
      FIELD.PLAIN_RESPONSE.diagnostics,
      nothing,
    );
  }

  validateDataConfig(request: rpc.ConfigRequest): Promise<rpc.ProviderResponse> {
    return this.#call(
      'ValidateDataResourceConfig',
      () => this.#config('data', request),
      FIELD.PLAIN_RESPONSE.diagnostics,
      nothing,
    );
  }

  validateEphemeralConfig(request: rpc.ConfigRequest): Promise<rpc.ProviderResponse> {
    return this.#call(
      'ValidateEphemeralResourceConfig',
      () => this.#config('ephemeral', request),
      FIELD.PLAIN_RESPONSE.diagnostics,
      nothing,
    );
  }

  validateListConfig(request: rpc.ValidateListRequest): Promise<rpc.ProviderResponse> {
    const fields = (): Fields => [
      ...this.#config('list', request),
      [FIELD.LIST_REQUEST.includeResource, dynamicValue(request.includeResource, BOOL)],
      [FIELD.LIST_REQUEST.limit, dynamicValue(request.limit, NUMBER)],
    ];
    return this.#call('ValidateListResourceConfig', fields, FIELD.PLAIN_RESPONSE.diagnostics, nothing);
  }

  validateActionConfig(request: rpc.ConfigRequest): Promise<rpc.ProviderResponse> {
    return this.#call(
      'ValidateActionConfig',
      () => this.#config('action', request),
      FIELD.PLAIN_RESPONSE.diagnostics,
      nothing,
    );
  }

  configure(settings: Settings): Promise<rpc.ProviderResponse> {
    const { config, deferralAllowed } = (this.#settings = settings);
    const fields = (): Fields => [
      [FIELD.CONFIGURE_REQUEST.version, TERRAFORM_VERSION],
      [FIELD.CONFIGURE_REQUEST.config, dynamicValue(config, impliedType(this.#schema.provider))],
      [FIELD.CONFIGURE_REQUEST.capabilities, clientCapabilities(this.#connection.protocol, deferralAllowed)],
    ];
    return this.#call('ConfigureProvider', fields, FIELD.PLAIN_RESPONSE.diagnostics, nothing);
  }

  upgradeState({ type, version, raw }: rpc.UpgradeStateRequest): Promise<rpc.StateResponse> {
    const fields = (): Fields => [
      [FIELD.UPGRADE_REQUEST.type, type],
      [FIELD.UPGRADE_REQUEST.version, version],
      [FIELD.UPGRADE_REQUEST.raw, rawState(raw)],
    ];
    return this.#call('UpgradeResourceState', fields, FIELD.UPGRADE_RESPONSE.diagnostics, (response) => ({
      state: this.#readState(type, response, FIELD.UPGRADE_RESPONSE.upgraded),
    }));
  }

  upgradeIdentity({ type, version, json }: rpc.UpgradeIdentityRequest): Promise<rpc.IdentityResponse> {
    const fields = (): Fields => [
      [FIELD.UPGRADE_REQUEST.type, type],
      [FIELD.UPGRADE_REQUEST.version, version],
      [FIELD.UPGRADE_REQUEST.raw, rawState({ json })],
    ];
    return this.#call('UpgradeResourceIdentity', fields, FIELD.UPGRADE_RESPONSE.diagnostics, (response) => ({
      identity: this.#readIdentity(type, response, FIELD.UPGRADE_RESPONSE.upgraded),
    }));
  }

  readResource(request: rpc.ReadRequest): Promise<rpc.ObjectResponse & rpc.MaybeDeferred> {
    const { type } = request;
    const state = new Echo();
    const fields = (): Fields => [
      [FIELD.READ_REQUEST.type, type],
      [FIELD.READ_REQUEST.state, state.send(request.state, this.#type('managed', type))],
      [FIELD.READ_REQUEST.private, request.private],
      [FIELD.READ_REQUEST.meta, this.#meta(request)],
      [FIELD.READ_REQUEST.capabilities, clientCapabilities(this.#connection.protocol, request.deferralAllowed)],
      [FIELD.READ_REQUEST.identity, this.#identity(request)],
    ];
    return this.#call('ReadResource', fields, FIELD.READ_RESPONSE.diagnostics, (response) => ({
      state: state.read(response.message(FIELD.READ_RESPONSE.state), this.#type('managed', type)),
      private: readPrivate(response, FIELD.READ_RESPONSE.private),
      deferred: readDeferred(response.message(FIELD.READ_RESPONSE.deferred)),
      identity: this.#readIdentity(type, response, FIELD.READ_RESPONSE.identity),
    }));
  }

  planResourceChange(request: rpc.PlanRequest): Promise<rpc.PlanResponse> {
    const { type } = request;
    const prior = new Echo();
    const fields = (): Fields => [
      ...this.#change(request, request.proposed, prior),
      [FIELD.PLAN_REQUEST.capabilities, clientCapabilities(this.#connection.protocol, request.deferralAllowed)],
      [FIELD.PLAN_REQUEST.identity, this.#identity(request)],
      [FIELD.PLAN_REQUEST.plannedPrivate, this.#connection.protocol === 6 ? request.plannedPrivate : undefined],
    ];
    return this.#call('PlanResourceChange', fields, FIELD.PLAN_RESPONSE.diagnostics, (response) => ({
      planned: prior.read(response.message(FIELD.PLAN_RESPONSE.planned), this.#type('managed', type)),
      requiresReplace: response.messages(FIELD.PLAN_RESPONSE.replace).map(readPath),
      private: readPrivate(response, FIELD.PLAN_RESPONSE.private),
      legacyTypeSystem: response.bool(FIELD.PLAN_RESPONSE.legacy),
      deferred: readDeferred(response.message(FIELD.PLAN_RESPONSE.deferred)),
      identity: this.#readIdentity(type, response, FIELD.PLAN_RESPONSE.identity),
    }));
  }

  applyResourceChange(request: rpc.ApplyRequest): Promise<rpc.ApplyResponse> {
    const { type } = request;
    const fields = (): Fields => [
      ...this.#change(request, request.planned),
      [FIELD.APPLY_REQUEST.identity, this.#identity(request)],
    ];
    return this.#call('ApplyResourceChange', fields, FIELD.APPLY_RESPONSE.diagnostics, (response) => ({
      state: this.#readState(type, response, FIELD.APPLY_RESPONSE.state),
      private: readPrivate(response, FIELD.APPLY_RESPONSE.private),
      legacyTypeSystem: response.bool(FIELD.APPLY_RESPONSE.legacy),
      identity: this.#readIdentity(type, response, FIELD.APPLY_RESPONSE.identity),
    }));
  }

  importResource(request: rpc.ImportRequest): Promise<rpc.ImportResponse> {
    const fields = (): Fields => [
      [FIELD.IMPORT_REQUEST.type, request.type],
      [FIELD.IMPORT_REQUEST.id, request.id],
      [FIELD.IMPORT_REQUEST.capabilities, clientCapabilities(this.#connection.protocol, request.deferralAllowed)],
      [FIELD.IMPORT_REQUEST.identity, this.#identity(request)],
    ];
    return this.#call('ImportResourceState', fields, FIELD.IMPORT_RESPONSE.diagnostics, (response) => ({
      objects: response.messages(FIELD.IMPORT_RESPONSE.objects).map((object) => ({
        type: object.string(FIELD.IMPORTED.type),
        state: this.#readState(object.string(FIELD.IMPORTED.type), object, FIELD.IMPORTED.state),
        private: readPrivate(object, FIELD.IMPORTED.private),
        identity: this.#readIdentity(object.string(FIELD.IMPORTED.type), object, FIELD.IMPORTED.identity),
      })),
      deferred: readDeferred(response.message(FIELD.IMPORT_RESPONSE.deferred)),
    }));
  }

  moveResourceState(request: rpc.MoveRequest): Promise<rpc.ObjectResponse> {
    const { targetType, sourceIdentity } = request;
    const fields = (): Fields => [
      [FIELD.MOVE_REQUEST.sourceProvider, request.sourceProvider],
      [FIELD.MOVE_REQUEST.sourceType, request.sourceType],
      [FIELD.MOVE_REQUEST.sourceVersion, request.sourceVersion],
      [FIELD.MOVE_REQUEST.sourceState, rawState(request.sourceState)],
      [FIELD.MOVE_REQUEST.targetType, targetType],
      [FIELD.MOVE_REQUEST.sourcePrivate, request.sourcePrivate],
      [FIELD.MOVE_REQUEST.sourceIdentity, sourceIdentity && rawState(sourceIdentity)],
      [FIELD.MOVE_REQUEST.sourceIdentityVersion, sourceIdentity?.version],
    ];
    return this.#call('MoveResourceState', fields, FIELD.MOVE_RESPONSE.diagnostics, (response) => ({
      state: this.#readState(targetType, response, FIELD.MOVE_RESPONSE.state),
      private: readPrivate(response, FIELD.MOVE_RESPONSE.private),
      identity: this.#readIdentity(targetType, response, FIELD.MOVE_RESPONSE.identity),
    }));
  }

  generateResourceConfig({ type, state }: { type: string; state: Value }): Answer<{ config: Value }> {
    const fields = (): Fields => this.#config('managed', { type, config: state });
    return this.#call('GenerateResourceConfig', fields, FIELD.GENERATE_RESPONSE.diagnostics, (response) => ({
      config: this.#readState(type, response, FIELD.GENERATE_RESPONSE.config),
    }));
  }

  readDataSource(
    request: rpc.ConfigRequest & rpc.WithMeta & rpc.Deferrable,
  ): Promise<rpc.StateResponse & rpc.MaybeDeferred> {
    const fields = (): Fields => [
      ...this.#config('data', request),
      [FIELD.DATA_REQUEST.meta, this.#meta(request)],
      [FIELD.DATA_REQUEST.capabilities, clientCapabilities(this.#connection.protocol, request.deferralAllowed)],
    ];
    return this.#call('ReadDataSource', fields, FIELD.DATA_RESPONSE.diagnostics, (response) => ({
      state: readDynamicValue(response.message(FIELD.DATA_RESPONSE.state), this.#type('data', request.type)),
      deferred: readDeferred(response.message(FIELD.DATA_RESPONSE.deferred)),
    }));
  }

  openEphemeral(request: rpc.ConfigRequest & rpc.Deferrable): Promise<rpc.OpenResponse> {
    const fields = (): Fields => this.#configWithCapabilities('ephemeral', request);
    return this.#call('OpenEphemeralResource', fields, FIELD.OPEN_RESPONSE.diagnostics, (response) => ({
      renewAt: readTimestamp(response.message(FIELD.OPEN_RESPONSE.renewAt)),
      result: readDynamicValue(response.message(FIELD.OPEN_RESPONSE.result), this.#type('ephemeral', request.type)),
      private: readPrivate(response, FIELD.OPEN_RESPONSE.private),
      deferred: readDeferred(response.message(FIELD.OPEN_RESPONSE.deferred)),
    }));
  }

  renewEphemeral(request: rpc.LeaseRequest): Promise<rpc.RenewResponse> {
    const fields = (): Fields => lease(request);
    return this.#call('RenewEphemeralResource', fields, FIELD.RENEW_RESPONSE.diagnostics, (response) => ({
      renewAt: readTimestamp(response.message(FIELD.RENEW_RESPONSE.renewAt)),
      private: readPrivate(response, FIELD.RENEW_RESPONSE.private),
    }));
  }

  closeEphemeral(request: rpc.LeaseRequest): Promise<rpc.ProviderResponse> {
    return this.#call('CloseEphemeralResource', () => lease(request), FIELD.PLAIN_RESPONSE.diagnostics, nothing);
  }

  async callFunction({ name, args }: { name: string; args: readonly Value[] }): Promise<rpc.FunctionResponse> {
    const signature = this.#schema.function(name);
    assert(signature, `${this.#source} has the function ${name}`);
    const typeAt = (index: number): Type => (signature.params[index] ?? signature.variadic)?.type ?? DYNAMIC;
    const fields = (): Fields => [
      [FIELD.CALL_REQUEST.name, name],
      ...args.map((arg, index) => [FIELD.CALL_REQUEST.arguments, dynamicValue(arg, typeAt(index))] as const),
    ];
    const { result, refusal, diagnostics } = await this.#call('CallFunction', fields, undefined, (response) => ({
      result: readDynamicValue(response.message(FIELD.CALL_RESPONSE.result), signature.returnType),
      refusal: response.message(FIELD.CALL_RESPONSE.error),
    }));
    if (diagnostics[0]) return { result, error: { message: diagnostics[0].detail } };
    if (!refusal) return { result };
    return {
      result,
      error: {
        message: refusal.string(FIELD.FUNCTION_ERROR.text),
        argument: refusal.has(FIELD.FUNCTION_ERROR.argument)
          ? refusal.integer(FIELD.FUNCTION_ERROR.argument)
          : undefined,
      },
    };
  }

  planAction(request: rpc.ConfigRequest & rpc.Deferrable): Answer<rpc.MaybeDeferred> {
    const fields = (): Fields => this.#configWithCapabilities('action', request);
    return this.#call('PlanAction', fields, FIELD.PLAN_ACTION_RESPONSE.diagnostics, (response) => ({
      deferred: readDeferred(response.message(FIELD.PLAN_ACTION_RESPONSE.deferred)),
    }));
  }

  invokeAction(request: rpc.ConfigRequest, onProgress: (message: string) => void): Promise<rpc.ProviderResponse> {
    const fields = (): Fields => this.#configWithCapabilities('action', request);
    return this.#stream('InvokeAction', fields, (event) => {
      const progress = event.message(FIELD.ACTION_EVENT.progress);
      if (progress) onProgress(progress.string(FIELD.ACTION_PROGRESS.message));
      return readDiagnostics(
        event.message(FIELD.ACTION_EVENT.completed) ?? EMPTY_MESSAGE,
        FIELD.PLAIN_RESPONSE.diagnostics,
      );
    });
  }

  async listResource(request: rpc.ListRequest): Promise<rpc.ListResponse> {
    const { type, includeResource, limit } = request;
    const results: rpc.ListedResource[] = [];
    const fields = (): Fields => [
      ...this.#config('list', request),
      [FIELD.LIST_REQUEST.includeResource, includeResource],
      [FIELD.LIST_REQUEST.limit, limit],
    ];
    const { diagnostics } = await this.#stream('ListResource', fields, (event) => {
      const identity = results.length < limit ? this.#readIdentity(type, event, FIELD.LIST_EVENT.identity) : undefined;
      if (identity) {
        const state =
          includeResource && event.has(FIELD.LIST_EVENT.state)
            ? this.#readState(type, event, FIELD.LIST_EVENT.state)
            : undefined;
        results.push({ identity, displayName: event.string(FIELD.LIST_EVENT.displayName), state });
      }
      return readDiagnostics(event, FIELD.LIST_EVENT.diagnostics);
    });
    return { results, diagnostics };
  }

  async stop(): Promise<rpc.ProviderResponse> {
    if (this.#successor) return this.#successor.stop();
    const read = (response: Message): { detail: string } => ({ detail: response.string(FIELD.STOP_RESPONSE.error) });
    const { detail, diagnostics } = await this.#call('StopProvider', () => [], undefined, read);
    return { diagnostics: detail ? [{ severity: 'error', summary: 'Provider failed to stop', detail }] : diagnostics };
  }

  restartIfLost(): void {
    if (!this.#isLost || performance.now() - (this.#restartFailure?.at ?? -Infinity) < RESTART_PAUSE_MS) return;
    this.#restarting ??= this.#restart().finally(() => (this.#restarting = undefined));
  }

  async close(): Promise<void> {
    await this.#successor?.close();
    await this.#restarting;
    return this.#connection.close();
  }

  /** If no other process starts and takes the settings, later calls report the crash and that reason. */
  async #restart(): Promise<void> {
    await this.#connection.close();
    const fail = (reason: string): undefined => void (this.#restartFailure = { reason, at: performance.now() });
    const connection = await this.#connect().catch((error: unknown) => fail(messageOf(error)));
    if (!connection) return;
    this.#successor = new PluginClient(this.#source, connection, this.#schema, this.#connect);
    const verdict = this.#settings && (await this.#successor.configure(this.#settings));
    this.#successor = undefined;
    if (verdict?.diagnostics.some(({ severity }) => severity === 'error')) {
      // Its own words may quote the settings, whose secrets the caller of a read does not hide.
      fail('it refused the settings that it had taken before');
      return connection.close();
    }
    this.#connection = connection;
    this.#isLost = false;
    this.#restartFailure = undefined;
  }

  async #failure(error: unknown, method: string, connection: Connection): Promise<rpc.ProviderDiagnostic> {
    const isLoss = error instanceof GrpcError && error.status === GRPC_STATUS.unavailable;
    if (isLoss && connection === this.#connection) this.#isLost = true;
    const failure = await callFailure(error, { source: this.#source, method, connection });
    if (this.#restartFailure === undefined) return failure;
    const advice = `loam could not start it again: ${this.#restartFailure.reason}. Try -parallelism=10.`;
    return { ...failure, detail: `${failure.detail}\n\n${advice}` };
  }

  /** After a failure, `read` is given an empty message, from which it makes nulls. */
  async #call<Body extends object>(
    method: string,
    request: () => Fields,
    diagnosticsField: number | undefined,
    read: (response: Message) => Body,
  ): Answer<Body> {
    if (this.#restarting) await this.#restarting;
    const connection = this.#connection;
    const { channel, protocol } = connection;
    let diagnostics: rpc.ProviderDiagnostic[] = [];
    try {
      const response = await channel.call(methodPath(protocol, method), request());
      if (diagnosticsField !== undefined) diagnostics = readDiagnostics(response, diagnosticsField);
      return Object.assign(read(response), { diagnostics });
    } catch (error) {
      diagnostics.push(await this.#failure(error, method, connection));
      return Object.assign(read(EMPTY_MESSAGE), { diagnostics, isUnanswered: true });
    }
  }

  async #stream(
    method: string,
    request: () => Fields,
    onEvent: (event: Message) => rpc.ProviderDiagnostic[],
  ): Promise<rpc.ProviderResponse> {
    if (this.#restarting) await this.#restarting;
    const connection = this.#connection;
    const { channel, protocol } = connection;
    const diagnostics: rpc.ProviderDiagnostic[] = [];
    try {
      await channel.stream(methodPath(protocol, method), request(), (event) => diagnostics.push(...onEvent(event)));
    } catch (error) {
      diagnostics.push(await this.#failure(error, method, connection));
    }
    return { diagnostics };
  }

  #resource(mode: SchemaMode, type: string): ResourceSchema {
    const schema = this.#schema.resource(mode, type);
    assert(schema, `${this.#source} has the ${mode} type ${type}`);
    return schema;
  }

  #type(mode: SchemaMode, type: string): Type {
    return impliedType(this.#resource(mode, type).block);
  }

  #config(mode: SchemaMode, { type, config }: rpc.ConfigRequest): Fields {
    return [
      [FIELD.CONFIG_REQUEST.type, type],
      [FIELD.CONFIG_REQUEST.config, dynamicValue(config, this.#type(mode, type))],
    ];
  }

  #configWithCapabilities(mode: SchemaMode, request: rpc.ConfigRequest & rpc.Deferrable): Fields {
    return [
      ...this.#config(mode, request),
      [FIELD.CONFIG_REQUEST.capabilities, clientCapabilities(this.#connection.protocol, request.deferralAllowed)],
    ];
  }

  #change(request: rpc.PlanRequest | rpc.ApplyRequest, next: Value, prior: Echo = new Echo()): Fields {
    const type = this.#type('managed', request.type);
    return [
      [FIELD.CHANGE_REQUEST.type, request.type],
      [FIELD.CHANGE_REQUEST.prior, prior.send(request.prior, type)],
      [FIELD.CHANGE_REQUEST.next, dynamicValue(next, type)],
      [FIELD.CHANGE_REQUEST.config, dynamicValue(request.config, type)],
      [FIELD.CHANGE_REQUEST.private, request.private],
      [FIELD.CHANGE_REQUEST.meta, this.#meta(request)],
    ];
  }

  #meta({ providerMeta }: rpc.WithMeta): Fields | undefined {
    const type = this.#schema.providerMeta && impliedType(this.#schema.providerMeta);
    return type && dynamicValue(providerMeta ?? Value.null(type), type);
  }

  #identity({ type, identity }: { type: string; identity?: Value | undefined }): Fields | undefined {
    const schema = this.#resource('managed', type).identity;
    if (!schema || !identity || identity.isNull) return undefined;
    return [[FIELD.IDENTITY_DATA.value, dynamicValue(identity, impliedType(schema.block))]];
  }

  #readState(type: string, response: Message, field: number): Value {
    return readDynamicValue(response.message(field), this.#type('managed', type));
  }

  #readIdentity(type: string, response: Message, field: number): Value | undefined {
    const schema = this.#resource('managed', type).identity;
    const identity =
      schema &&
      readDynamicValue(response.message(field)?.message(FIELD.IDENTITY_DATA.value), impliedType(schema.block));
    return identity?.isNull ? undefined : identity;
  }
}

function lease(request: rpc.LeaseRequest): Fields {
  return [
    [FIELD.LEASE_REQUEST.type, request.type],
    [FIELD.LEASE_REQUEST.private, request.private],
  ];
}

import { Failure, entryOf } from '../../base/index.ts';
import type { Provider, ProviderFactory } from '../../model/provider/index.ts';
import type { ProviderSchema } from '../../model/schema/index.ts';
import { callFailure } from './call-failure.ts';
import { PluginClient } from './client.ts';
import type { Connection } from './connection.ts';
import { GRPC_STATUS, GrpcError } from './grpc.ts';
import { methodPath } from './methods.ts';
import { ProcessPool } from './process-pool.ts';
import type { LaunchOptions } from './process.ts';
import { EMPTY_MESSAGE, type Message } from './protobuf.ts';
import { readCachedSchema, schemaCachePath, writeCachedSchema } from './schema-cache.ts';
import { decodeProviderSchema, type RawSchema } from './wire-schema.ts';
import { readDiagnostics } from './wire-values.ts';
import * as FIELD from './fields.ts';

export interface PluginOptions extends LaunchOptions {
  /** Identifies the package's content, and so its schema. Without it, or a `cacheDir`, nothing is cached. */
  readonly packageHash?: string | undefined;
  readonly cacheDir?: string | undefined;
  /** Lets the factories of one process decode a cached schema once. */
  readonly sharedSchemas?: Map<string, Promise<ProviderSchema>> | undefined;
}

export interface PluginFactory extends ProviderFactory {
  /** Launches the first process now, so that it starts while other work goes on. */
  warmUp(): void;
  /** Caches the schema that was fetched before the package's hash was known. */
  cacheSchemaAs(packageHash: string): void;
  /** Ends every process. The factory can start more afterwards. */
  closeAll(): Promise<void>;
}

/** A provider that is a separate program. If TF_REATTACH_PROVIDERS names it, `executable` is not used. */
export function pluginFactory(options: PluginOptions): PluginFactory {
  const { source, env, packageHash, cacheDir, sharedSchemas } = options;
  const pool = new ProcessPool(options);
  const cachePath =
    packageHash && cacheDir && !pool.isReattached ? schemaCachePath(cacheDir, packageHash, env) : undefined;
  const toldSchema = new WeakSet<Connection>();
  let uncachedSchema: RawSchema | undefined;
  let loadedSchema: Promise<ProviderSchema> | undefined;

  async function loadSchema(): Promise<ProviderSchema> {
    const cached = cachePath && readCachedSchema(cachePath);
    if (cached) return decodeProviderSchema(cached);
    const connection = await pool.borrow();
    const raw = await fetchSchema(source, connection);
    toldSchema.add(connection);
    const decoded = decodeProviderSchema(raw);
    if (cachePath) writeCachedSchema(cachePath, raw);
    else if (!pool.isReattached) uncachedSchema = raw;
    return decoded;
  }

  const schema = (): Promise<ProviderSchema> =>
    (loadedSchema ??= cachePath && sharedSchemas ? entryOf(sharedSchemas, cachePath, loadSchema) : loadSchema());

  async function connect(): Promise<Connection> {
    const providerSchema = await schema();
    const connection = await pool.take();
    // Older providers set themselves up during this call.
    if (!providerSchema.capabilities.getProviderSchemaOptional && !toldSchema.has(connection)) {
      await fetchSchema(source, connection);
    }
    return connection;
  }

  const start = async (): Promise<Provider> => new PluginClient(source, await connect(), await schema(), connect);

  return {
    schema,
    start,
    warmUp: () => pool.warmUp(),
    cacheSchemaAs(hash) {
      if (uncachedSchema && cacheDir) writeCachedSchema(schemaCachePath(cacheDir, hash, env), uncachedSchema);
    },
    closeAll: () => pool.closeAll(),
  };
}

async function fetchSchema(source: string, connection: Connection): Promise<RawSchema> {
  const { protocol, channel } = connection;
  async function fetch(method: string, diagnosticsField: number): Promise<Buffer> {
    let response: Message;
    try {
      response = await channel.call(methodPath(protocol, method), []);
    } catch (error) {
      const isAbsent = error instanceof GrpcError && error.status === GRPC_STATUS.unimplemented;
      if (isAbsent && method !== 'GetProviderSchema') return EMPTY_MESSAGE.source;
      const { detail } = await callFailure(error, { source, method, connection });
      throw new Failure('Failed to load plugin schemas', detail, { cause: error });
    }
    const problem = readDiagnostics(response, diagnosticsField).find(({ severity }) => severity === 'error');
    if (!problem) return response.source;
    const detail = `The provider ${source} could not describe itself: ${problem.summary}\n\n${problem.detail}`;
    throw new Failure('Failed to load plugin schemas', detail.trim());
  }
  const schemas = await fetch('GetProviderSchema', FIELD.SCHEMAS_RESPONSE.diagnostics);
  return {
    protocol,
    schemas,
    identities: await fetch('GetResourceIdentitySchemas', FIELD.IDENTITY_SCHEMAS_RESPONSE.diagnostics),
  };
}

import { Failure } from '../base/index.ts';
import type { Provider, ProviderFactory } from '../provider/index.ts';
import type { ProviderSchema } from '../schema/index.ts';
import { callFailure } from './call-failure.ts';
import { clientIdentity, type ClientIdentity } from './certificate.ts';
import { PluginClient } from './client.ts';
import type { Connection } from './connection.ts';
import { GRPC_STATUS, GrpcError } from './grpc.ts';
import { methodPath } from './methods.ts';
import { PluginProcess, type LaunchOptions } from './process.ts';
import { EMPTY_MESSAGE, type Message } from './protobuf.ts';
import { reattach, reattachEndpoint } from './reattach.ts';
import { readCachedSchema, schemaCachePath, writeCachedSchema } from './schema-cache.ts';
import { decodeProviderSchema, type RawSchema } from './wire-schema.ts';
import { readDiagnostics } from './wire-values.ts';

export interface PluginOptions extends LaunchOptions {
  /** Identifies the package's content, and so its schema. Without it, or a `cacheDir`, nothing is cached. */
  readonly packageHash?: string | undefined;
  readonly cacheDir?: string | undefined;
}

export interface PluginFactory extends ProviderFactory {
  /** Launches the first process now, so that it starts while other work goes on. */
  warmUp(): void;
  /** Caches the schema that was fetched before the package's hash was known. */
  cacheSchemaAs(packageHash: string): void;
  /** Ends every process. The factory can start more afterwards. */
  closeAll(): Promise<void>;
}

interface Instance {
  readonly connection: Promise<Connection>;
  close(): Promise<void>;
}

/** A provider that is a separate program. If TF_REATTACH_PROVIDERS names it, `executable` is not used. */
export function pluginFactory(options: PluginOptions): PluginFactory {
  const { source, env, packageHash, cacheDir } = options;
  const endpoint = reattachEndpoint(env, source);
  const cachePath = packageHash && cacheDir && !endpoint ? schemaCachePath(cacheDir, packageHash, env) : undefined;
  const instances = new Set<Instance>();
  const toldSchema = new WeakSet<Connection>();
  let identity: ClientIdentity | undefined;
  let spare: Instance | undefined;
  let uncachedSchema: RawSchema | undefined;
  let loadedSchema: Promise<ProviderSchema> | undefined;

  function launch(): Instance {
    let instance: Instance;
    if (endpoint) {
      const connection = reattach(source, endpoint);
      const opened = connection.catch(() => undefined);
      instance = { connection, close: async () => (await opened)?.close() };
    } else {
      instance = new PluginProcess(options, env['TF_DISABLE_PLUGIN_TLS'] ? undefined : (identity ??= clientIdentity()));
    }
    instances.add(instance);
    return instance;
  }

  async function loadSchema(): Promise<ProviderSchema> {
    const cached = cachePath && readCachedSchema(cachePath);
    if (cached) return decodeProviderSchema(cached);
    const connection = await (spare ??= launch()).connection;
    const raw = await fetchSchema(source, connection);
    toldSchema.add(connection);
    const decoded = decodeProviderSchema(raw);
    if (cachePath) writeCachedSchema(cachePath, raw);
    else if (!endpoint) uncachedSchema = raw;
    return decoded;
  }

  const schema = (): Promise<ProviderSchema> => (loadedSchema ??= loadSchema());

  async function start(): Promise<Provider> {
    const providerSchema = await schema();
    const instance = spare ?? launch();
    spare = undefined;
    const connection = await instance.connection;
    // Older providers set themselves up during this call.
    if (!providerSchema.capabilities.getProviderSchemaOptional && !toldSchema.has(connection)) {
      await fetchSchema(source, connection);
    }
    return new PluginClient(source, connection, providerSchema);
  }

  return {
    schema,
    start,
    warmUp() {
      if (instances.size === 0) spare = launch();
    },
    cacheSchemaAs(hash) {
      if (uncachedSchema && cacheDir) writeCachedSchema(schemaCachePath(cacheDir, hash, env), uncachedSchema);
    },
    async closeAll() {
      const closing = [...instances].map((instance) => instance.close());
      instances.clear();
      spare = undefined;
      await Promise.all(closing);
    },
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
  const schemas = await fetch('GetProviderSchema', 4);
  return { protocol, schemas, identities: await fetch('GetResourceIdentitySchemas', 2) };
}

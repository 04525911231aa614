import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { codeOf } from '../../base/index.ts';
import { writeAtomically } from '../../system/files/index.ts';
import type { LaunchOptions } from './process.ts';
import { encodeMessage, Message } from './protobuf.ts';
import type { RawSchema } from './wire-schema.ts';

// A file is a CRC-32, then a protobuf message: the protocol, the schemas, and the identity schemas.
const CHECKSUM_BYTES = 4;
// Most environments give the same schema, and it is large. So an environment's file only names the one that holds it.
const SCHEMA_NAME = /^[0-9a-f]{64}\.schema$/;

/** How providers name the variables that switch on another schema, like `ARM_FIVEPOINTZERO_BETA`. */
const FEATURE_SWITCH = /BETA|EXPERIMENT|^TF_X_/;
const TRUTH_VALUE = /^(?:true|false|t|f|yes|no|on|off|0|1)$/i;
/** These are for the shell, for Go's runtime or for loam, and differ from one command to the next. */
const NOT_FOR_PROVIDERS =
  /^(?:_|(?:OLD)?PWD|SHLVL|GOGC|GOMEMLIMIT|GOMAXPROCS|LOAM_.*|TF_(?:VAR_|CLI_|LOG|PLUGIN_|WORKSPACE|INPUT|IN_AUTOMATION|DATA_DIR).*)$/;

/**
 * The older SDK calls an argument required unless its variable is set, so a schema is cached for each set of variables.
 * Only a switch's value counts: the others are credentials and job ids, which change on every run.
 */
export function schemaCachePath(cacheDir: string, packageHash: string, env: LaunchOptions['env']): string {
  const variables = Object.entries(env).flatMap(([name, value]) => {
    if (!value || NOT_FOR_PROVIDERS.test(name)) return [];
    return FEATURE_SWITCH.test(name) || TRUTH_VALUE.test(value) ? `${name}=${value}` : name;
  });
  return join(cacheDir, 'schemas-2', digest([packageHash, ...variables.sort()].join('\0')));
}

function digest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** A missing or damaged file gives undefined. */
export function readCachedSchema(path: string): RawSchema | undefined {
  const name = ignoringDiskErrors(() => readFileSync(path, 'latin1')) ?? '';
  const file = SCHEMA_NAME.test(name) ? ignoringDiskErrors(() => readFileSync(join(dirname(path), name))) : undefined;
  if (!file || file.length <= CHECKSUM_BYTES) return undefined;
  if (file.readUInt32BE(0) !== crc32(file.subarray(CHECKSUM_BYTES))) return undefined;
  const stored = new Message(file, CHECKSUM_BYTES);
  return {
    protocol: stored.integer(1) === 5 ? 5 : 6,
    schemas: stored.bytes(2) ?? Buffer.alloc(0),
    identities: stored.bytes(3) ?? Buffer.alloc(0),
  };
}

/** A cache that cannot be written is no reason to fail. */
export function writeCachedSchema(path: string, schema: RawSchema): void {
  const fields = [
    [1, schema.protocol],
    [2, schema.schemas],
    [3, schema.identities],
  ] as const;
  const file = encodeMessage(fields, CHECKSUM_BYTES);
  file.writeUInt32BE(crc32(file.subarray(CHECKSUM_BYTES)));
  ignoringDiskErrors(() => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const name = `${contentDigest(schema)}.schema`;
    writeAtomically(join(dirname(path), name), file, { sync: false });
    writeAtomically(path, name, { sync: false });
  });
}

/** A provider lists its types in another order each time. */
function contentDigest({ protocol, schemas, identities }: RawSchema): string {
  const parts = [schemas, identities].map((bytes) =>
    new Message(bytes)
      .entries()
      .map(([number, value]) => `${number}=${typeof value === 'number' ? value : digest(value)}`)
      .sort(),
  );
  return digest(JSON.stringify([protocol, parts]));
}

function ignoringDiskErrors<T>(task: () => T): T | undefined {
  try {
    return task();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return undefined;
  }
}

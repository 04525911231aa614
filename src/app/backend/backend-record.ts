// `.terraform/terraform.tfstate`: the backend that the last `init` set up, in the form that Terraform reads and writes.
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { backendType, type BackendChoice } from '../../adapters/backend/index.ts';
import { Failure, STORED_TERRAFORM_VERSION } from '../../base/index.ts';
import {
  DYNAMIC,
  hashKey,
  valueToJson,
  impliedValue,
  parseJson,
  plainJson,
  stringifyJson,
  Value,
  ValueError,
  type Json,
} from '../../language/values/index.ts';
import { readText, remove, writeAtomically } from '../../system/files/index.ts';
import { RootModule } from '../root/root-module.ts';
import { fitted } from './backend-block.ts';

export interface BackendRecord {
  readonly type: string;
  /** Untyped, and with the arguments of whichever tool and release wrote it. */
  readonly config: Value;
  /** Of the block alone, so that a later command can tell that it is unchanged without the `-backend-config` values. */
  readonly hash: unknown;
}

const recordFile = (root: RootModule): string => join(root.dataDir, 'terraform.tfstate');

export function readRecord(root: RootModule): BackendRecord | undefined {
  const text = readText(recordFile(root));
  if (!text?.trim()) return undefined;
  try {
    const file = impliedValue(parseJson(text));
    if (!file.isPresent || !file.isMapping) throw new ValueError('an object is required');
    if (file.get('state_store')?.isPresent) throw new ValueError('it names a state store');
    const backend = file.get('backend');
    return backend?.isPresent ? recordOf(backend) : undefined;
  } catch (cause) {
    if (!(cause instanceof ValueError)) throw cause;
    const detail = `${root.dataDirName}/terraform.tfstate, which says where the state is kept, cannot be used. It holds no resources. To write it anew, run: loam init -reconfigure`;
    throw new Failure('Backend initialization required, please run "terraform init"', detail, { cause });
  }
}

/** From a record's `backend`, or from the same in a saved plan. */
export function recordOf(backend: Value): BackendRecord {
  const [type, config, hash] = ['type', 'config', 'hash'].map((name) =>
    backend.isMapping ? backend.get(name) : undefined,
  );
  if (type?.kind !== 'string' || !config?.isMapping) throw new ValueError('a type and a config are required');
  return {
    type: type.asString(),
    config: withTags(config, untyped),
    hash: hash?.kind === 'number' ? hash.asNumber() : undefined,
  };
}

export async function recordedChoice({ type, config }: BackendRecord): Promise<BackendChoice> {
  return {
    type,
    config: fitted((await backendType(type)).schema, withoutNulls(config), 'the settings that init saved'),
  };
}

export async function writeRecord(root: RootModule, choice: BackendChoice, block: BackendChoice): Promise<void> {
  const backend = { ...(await choiceJson(choice)), hash: hashOf(block.type, await asTerraformHasIt(block)) };
  const text = stringifyJson({ version: 3, terraform_version: STORED_TERRAFORM_VERSION, backend }, { indent: 2 });
  writeAtomically(recordFile(root), `${text}\n`, { mode: 0o600 });
}

export function removeRecord(root: RootModule): void {
  remove(recordFile(root));
}

export async function choiceJson(choice: BackendChoice): Promise<{ type: string; config: Json }> {
  return { type: choice.type, config: plainJson(withTags(await asTerraformHasIt(choice), typed)) };
}

/** The cloud block's `tags` is the one argument of no fixed type, so it is saved together with its type. */
function withTags(config: Value, change: (tags: Value) => Value): Value {
  const workspaces = config.get('workspaces');
  const tags = workspaces?.isPresent && workspaces.isMapping ? workspaces.get('tags') : undefined;
  if (!tags?.isPresent) return config;
  const changed = Value.object(new Map(workspaces!.entries()).set('tags', change(tags)));
  return Value.object(new Map(config.entries()).set('workspaces', changed));
}

function typed(value: Value): Value {
  return impliedValue(valueToJson(value, DYNAMIC));
}

function untyped(saved: Value): Value {
  return (saved.isMapping && saved.get('type')?.isSequence && saved.get('value')) || saved;
}

/** Whether the block is the one that the record was made from. */
export async function isRecordOf(record: BackendRecord, block: BackendChoice): Promise<boolean> {
  if (record.type !== block.type) return false;
  const forms = [await asTerraformHasIt(block), shapedLike(block.config, record.config)];
  return forms.some((form) => hashOf(block.type, form) === record.hash) || hasSettingsOf(record, block);
}

export function hasSettingsOf(record: BackendRecord, { type, config }: BackendChoice): boolean {
  const text = (value: Value): string => stringifyJson(plainJson(withoutNulls(value)));
  return record.type === type && text(record.config) === text(config);
}

function hashOf(type: string, config: Value): number {
  return crc32(hashKey(Value.tuple([Value.string(type), config])));
}

/** Terraform refuses a record that names an argument that it lacks, even as null. */
async function asTerraformHasIt({ type, config }: BackendChoice): Promise<Value> {
  const { onlyInOpenTofu = [] } = await backendType(type);
  return Value.object(
    [...config.entries()].filter(([name, value]) => value.isPresent || !onlyInOpenTofu.includes(name)),
  );
}

/** Unset arguments count in a hash, and each tool and release has its own. The record lists those of its writer. */
function shapedLike(value: Value, model: Value | undefined): Value {
  if (value.kind !== 'object' || !value.isPresent || !model?.isMapping) return value;
  const entries = new Map(Array.from(model.entries().keys(), (name) => [name, Value.NULL]));
  for (const [name, member] of value.entries())
    if (member.isPresent) entries.set(name, shapedLike(member, model.get(name)));
  return Value.object(entries);
}

function withoutNulls(value: Value): Value {
  if (!value.isPresent || !value.isMapping) return value;
  return Value.object(
    [...value.entries()].flatMap(([name, member]) => (member.isNull ? [] : [[name, withoutNulls(member)] as const])),
  );
}

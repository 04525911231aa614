import { instanceAddr, resourceName, type InstanceKey } from '../addrs/index.ts';
import { decodeText, entryOf, sameItems } from '../../base/index.ts';
import {
  isJsonMap,
  parseJson,
  stringifyJson,
  typeFromJson,
  valueFromJson,
  ValueError,
  type Json,
} from '../../language/values/index.ts';
import { parseModuleAddr, parseProviderPlace } from './addresses.ts';
import { upgradeFormat3 } from './format-3.ts';
import { JsonReader } from './json-reader.ts';
import { parseStateText } from './parse-text.ts';
import { checksFromJson, pathFromJson } from './parts.ts';
import { State, type StateFile, type StoredInstance, type StoredObject } from './state.ts';

const FILE_FIELDS = new Set([
  'version',
  'terraform_version',
  'serial',
  'lineage',
  'outputs',
  'resources',
  'check_results',
]);
const OUTPUT_FIELDS = new Set(['value', 'type', 'sensitive']);
// Old releases wrote `each` and `depends_on`, which the peers now drop.
const RESOURCE_FIELDS = new Set(['module', 'mode', 'type', 'name', 'provider', 'instances', 'each']);
const OBJECT_FIELDS = new Set([
  'index_key',
  'status',
  'deposed',
  'provider',
  'schema_version',
  'attributes',
  'attributes_flat',
  'sensitive_attributes',
  'identity_schema_version',
  'identity',
  'private',
  'dependencies',
  'depends_on',
  'create_before_destroy',
  'skip_destroy',
]);

/** A state that is whole but that this release cannot use, as opposed to a damaged one. */
export class UnsupportedState extends ValueError {}

/** Throws a `ValueError` unless every part of it can be read: dropping one would lose track of an object. */
export function decodeState(bytes: Uint8Array): StateFile {
  return stateFromJson(parseStateText(decodeText(bytes)));
}

export function stateFromJson(json: Json | undefined): StateFile {
  const file = new JsonReader(json, 'the state');
  if (file.fields.has('encrypted_data')) {
    throw new UnsupportedState('it is encrypted, and no encryption block or TF_ENCRYPTION setting gives its key');
  }
  const version = file.raw('version') === undefined ? file.fail('has no format "version"') : file.number('version');
  if (version !== 3 && version !== 4)
    throw new UnsupportedState(`it is in format ${version}, and loam reads formats 3 and 4`);
  return {
    lineage: file.optionalText('lineage') ?? '',
    serial: file.number('serial'),
    terraformVersion: file.optionalText('terraform_version') ?? '',
    state: version === 3 ? upgradeFormat3(file) : readFormat4(file),
  };
}

function readFormat4(file: JsonReader): State {
  const state = new State();
  for (const [name, json] of file.object('outputs').fields) {
    const output = new JsonReader(json, `the output "${name}"`);
    const type = typeFromJson(output.raw('type') ?? output.fail('has no "type"'));
    state.outputs.set(name, {
      value: valueFromJson(output.raw('value') ?? null, type),
      sensitive: output.flag('sensitive'),
      otherFields: output.others(OUTPUT_FIELDS),
    });
  }
  const reader = new ResourceReader(state);
  for (const resource of file.objects('resources')) reader.read(resource);
  const checks = checksFromJson(file.objects('check_results'));
  state.checks = checks.length > 0 ? checks : undefined;
  state.otherFields = file.others(FILE_FIELDS);
  return state;
}

/** Adds entries of a state's `resources` list to a state. Repeated addresses are parsed once and shared. */
export class ResourceReader {
  readonly #state: State;
  readonly #modules = new Map<string | undefined, ReturnType<typeof parseModuleAddr>>();
  readonly #places = new Map<string, Pick<StoredInstance, 'provider' | 'providerKey'>>();
  #lastDependencies: readonly string[] = [];

  constructor(state: State) {
    this.#state = state;
  }

  read(resource: JsonReader): void {
    const mode = resource.text('mode');
    if (mode === 'ephemeral') return;
    if (mode !== 'managed' && mode !== 'data') resource.fail(`has the unknown mode "${mode}"`);
    const name = resourceName(mode, resource.text('type'), resource.text('name'));
    const moduleText = resource.optionalText('module');
    const module = entryOf(this.#modules, moduleText, () => parseModuleAddr(moduleText));
    const otherFields = resource.others(RESOURCE_FIELDS);
    for (const instance of resource.objects('instances')) {
      const addr = instanceAddr(module, name, keyOf(instance));
      const provider = instance.optionalText('provider') || resource.text('provider');
      const place = entryOf(this.#places, provider, () => parseProviderPlace(provider));
      const deposed = instance.optionalText('deposed') || undefined;
      if (this.#state.object(addr.id, deposed)) throw new ValueError(`${addr.id} is listed twice`);
      this.#state.setObject(addr, deposed, place, objectOf(instance, this.#shared(instance.texts('dependencies'))));
      if (otherFields) this.#state.put({ ...this.#state.get(addr.id)!, otherFields });
    }
  }

  /** Neighbours mostly have the same dependencies, and these can be most of a state. */
  #shared(dependencies: readonly string[]): readonly string[] {
    if (!sameItems(dependencies, this.#lastDependencies)) this.#lastDependencies = dependencies;
    return this.#lastDependencies;
  }
}

function keyOf(instance: JsonReader): InstanceKey {
  const key = instance.raw('index_key');
  return key === undefined || typeof key === 'string' ? key : instance.number('index_key');
}

function objectOf(instance: JsonReader, dependencies: readonly string[]): StoredObject {
  const status = instance.optionalText('status') ?? '';
  if (status !== '' && status !== 'tainted') instance.fail(`has the unknown status "${status}"`);
  const [attributes, identity, data] = [
    instance.raw('attributes'),
    instance.raw('identity'),
    instance.optionalText('private'),
  ];
  return {
    tainted: status === 'tainted',
    schemaVersion: instance.number('schema_version'),
    attributes:
      attributes === undefined ? flatAttributes(instance.object('attributes_flat')) : stringifyJson(attributes),
    sensitivePaths: instance.list('sensitive_attributes').map(pathFromJson),
    private: data ? Buffer.from(data, 'base64') : undefined,
    identity: identity === undefined ? undefined : stringifyJson(identity),
    identitySchemaVersion: instance.number('identity_schema_version'),
    dependencies,
    createBeforeDestroy: instance.flag('create_before_destroy'),
    skipDestroy: instance.flag('skip_destroy'),
    otherFields: instance.others(OBJECT_FIELDS),
  };
}

function flatAttributes(flat: JsonReader): ReadonlyMap<string, string> {
  return new Map(Array.from(flat.fields.keys(), (name) => [name, flat.text(name)]));
}

/** The `id` attribute, unless it is sensitive. */
export function visibleId(object: StoredObject): string | undefined {
  const isHidden = object.sensitivePaths.some(([step]) => !step || (step.kind === 'attr' && step.name === 'id'));
  return isHidden ? undefined : objectId(object);
}

/** The `id` attribute, which most types have. */
export function objectId({ attributes }: StoredObject): string | undefined {
  if (typeof attributes !== 'string') return attributes.get('id');
  const json = parseJson(attributes);
  const id = isJsonMap(json) ? json.get('id') : undefined;
  return typeof id === 'string' ? id : undefined;
}

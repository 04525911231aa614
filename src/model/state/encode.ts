import { compareKeys, formatKey } from '../addrs/index.ts';
import { compareText, groupBy, memoise } from '../../base/index.ts';
import { RawJson, stringifyJson, typeToJson, valueToJson, type Json } from '../../language/values/index.ts';
import { checksToJson, pathToJson } from './parts.ts';
import type { OtherFields, StateFile, StoredInstance, StoredObject } from './state.ts';

/** Format 4, laid out as Terraform does. */
export function encodeState(file: StateFile): Uint8Array {
  // The text is never joined into one string, which would copy it once for each level of nesting.
  const objects: Pieces[] = [];
  const leaveHoles = (instance: StoredInstance): Json[] =>
    laidOutObjects(instance).map((pieces) => {
      objects.push(pieces);
      return HOLE;
    });
  const frame = `${stringifyJson(stateToJson(file, leaveHoles), { indent: 2 })}\n`.split(HOLE.text);
  const pieces = frame.flatMap((text, at) => [text, ...(objects[at] ?? [])]);
  const bytes = Buffer.allocUnsafe(pieces.reduce((size, piece) => size + Buffer.byteLength(piece), 0));
  pieces.reduce((offset, piece) => offset + bytes.write(piece, offset), 0);
  return bytes;
}

type Pieces = readonly string[];

/** No JSON text has this character unescaped. */
const HOLE = new RawJson('\0', true);
const OBJECT_INDENT = `\n${' '.repeat(8)}`;

/** An apply writes many snapshots in which few instances differ. */
const laidOutObjects = memoise((instance: StoredInstance): Pieces[] =>
  objectsOfInstance(instance).map(([object, deposed]) => {
    const json = objectToJson(instance, object, deposed, HOLE);
    const [before, after] = stringifyJson(json, { indent: 2 }).replaceAll('\n', OBJECT_INDENT).split(HOLE.text);
    return after === undefined ? [before!] : [before!, laidOutDependencies(object.dependencies), after];
  }),
);

/** These can be most of a state, and many objects share one list. */
const laidOutDependencies = memoise((dependencies: readonly string[]): string =>
  stringifyJson(dependencies, { indent: 2 }).replaceAll('\n', `${OBJECT_INDENT}  `),
);

export function stateToJson(
  { state, ...file }: StateFile,
  objectsOf: (instance: StoredInstance) => Json[] = objectsToJson,
): Json {
  const outputs = [...state.outputs]
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, { value, sensitive, otherFields }]): [string, Json] => [
      name,
      withOthers(otherFields, {
        value: valueToJson(value, value.type),
        type: typeToJson(value.type),
        sensitive: sensitive || undefined,
      }),
    ]);
  const resources = [...groupBy(state.instances(), ({ addr }) => addr.resourceId).values()].sort(([a], [b]) =>
    compareResources(a!, b!),
  );
  return withOthers(state.otherFields, {
    version: 4,
    terraform_version: file.terraformVersion,
    serial: file.serial,
    lineage: file.lineage,
    outputs: new Map(outputs),
    resources: resources.map((instances) => resourceToJson(instances, objectsOf)),
    check_results: checksToJson(state.checks),
  });
}

function withOthers(others: OtherFields, known: Record<string, Json | undefined>): Json {
  return others ? { ...known, ...Object.fromEntries(others) } : known;
}

function compareResources({ addr: a }: StoredInstance, { addr: b }: StoredInstance): number {
  const [x, y] = [a.resource, b.resource];
  return (
    compareText(a.module.id, b.module.id) ||
    compareText(x.mode, y.mode) ||
    compareText(x.type, y.type) ||
    compareText(x.name, y.name)
  );
}

/** One entry of the `resources` list, from instances of one resource. */
export function resourceToJson(
  instances: StoredInstance[],
  objectsOf: (instance: StoredInstance) => Json[] = objectsToJson,
): Json {
  const { addr, provider } = instances[0]!;
  const { mode, type, name } = addr.resource;
  return withOthers(instances.find(({ otherFields }) => otherFields)?.otherFields, {
    module: addr.module.id || undefined,
    mode,
    type,
    name,
    provider: instances.every(({ providerKey }) => providerKey !== undefined) ? undefined : provider.id,
    instances: instances.sort((a, b) => compareKeys(a.addr.key, b.addr.key)).flatMap(objectsOf),
  });
}

function objectsToJson(instance: StoredInstance): Json[] {
  return objectsOfInstance(instance).map(([object, deposed]) =>
    objectToJson(instance, object, deposed, object.dependencies),
  );
}

function objectsOfInstance({ current, deposed }: StoredInstance): (readonly [StoredObject, deposed?: string])[] {
  const others = [...deposed].sort(([a], [b]) => compareText(a, b)).map(([key, object]) => [object, key] as const);
  return current ? [[current], ...others] : others;
}

function objectToJson(
  { addr, provider, providerKey }: StoredInstance,
  object: StoredObject,
  deposed: string | undefined,
  dependencies: Json,
): Json {
  const { attributes, identity } = object;
  return withOthers(object.otherFields, {
    index_key: addr.key,
    status: object.tainted ? 'tainted' : undefined,
    deposed,
    provider: providerKey === undefined ? undefined : provider.id + formatKey(providerKey),
    schema_version: object.schemaVersion,
    attributes: typeof attributes === 'string' ? new RawJson(attributes) : undefined,
    attributes_flat:
      typeof attributes === 'string' ? undefined : new Map([...attributes].sort(([a], [b]) => compareText(a, b))),
    sensitive_attributes: object.sensitivePaths.map(pathToJson),
    identity_schema_version: object.identitySchemaVersion,
    identity: identity === undefined ? undefined : new RawJson(identity),
    private: object.private?.length ? Buffer.from(object.private).toString('base64') : undefined,
    dependencies: object.dependencies.length > 0 ? dependencies : undefined,
    create_before_destroy: object.createBeforeDestroy || undefined,
    skip_destroy: object.skipDestroy || undefined,
  });
}

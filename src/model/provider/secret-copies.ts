// Finds the parts of an object that repeat a secret from another of its attributes.
import {
  attrStep,
  containsSecret,
  HIDDEN,
  isSecret,
  mapMembers,
  markedPaths,
  markPaths,
  objectOf,
  type Path,
  type Type,
  type Value,
} from '../../language/values/index.ts';
import { impliedType, isSingle, nestsOf, type BlockSchema } from '../schema/index.ts';
import { memberType, MIN_LENGTH_INSIDE, SecretTexts } from './secret-texts.ts';

/** They name the object, or show a value on purpose, as an SSM parameter's `insecure_value` does. */
const PUBLIC_ATTRIBUTES = ['id', 'arn', 'self_link', 'region', 'insecure_value'];

export function hideCopy(object: Value, from: string, to: string, given: Value = object): Value {
  const [source, copy] = [given.get(from), object.get(to)];
  if (!source || !copy || copy.isNull || !containsSecret(source)) return object;
  const inside: Path[] = copy.isKnown ? [...markedPaths(source, 'sensitive'), ...markedPaths(source, 'hidden')] : [[]];
  return markPaths(
    object,
    inside.map((path) => [attrStep(to), ...path]),
    HIDDEN,
  );
}

/**
 * As `kubernetes_manifest` copies `manifest` to `object`, and AWS `tags` to `tags_all`. An attribute that the schema calls
 * sensitive is no source, since its provider has chosen what to show of it.
 * `given` is the version of the object that has the secrets.
 */
export function hideComputedCopies(block: BlockSchema | undefined, object: Value, given: Value = object): Value {
  if (!block || !object.isPresent || !given.isPresent || isSecret(object) || !containsSecret(given)) return object;
  const attributes = [...block.attributes].filter(([, { sensitive }]) => !sensitive);
  const copies = new Set(attributes.flatMap(([name, { computed }]) => (computed ? [name] : [])));
  if (copies.size === 0 && nestsOf(block).size === 0) return object;

  // A value of any type has no schema to mark it by, and its copy has the same shape.
  const untyped = attributes.flatMap(([name, { type }]) => (type.kind === 'dynamic' ? [name] : []));
  let hidden = object;
  for (const from of untyped.filter((name) => !copies.has(name)))
    for (const to of untyped.filter((name) => copies.has(name))) hidden = hideCopy(hidden, from, to, given);

  const texts = textsToFindIn(object);
  // A copy that is hidden already is no source, or the hiding would spread.
  const sources = [...given.entries()].flatMap(([name, value]) => {
    const { sensitive, computed, optional } = block.attributes.get(name) ?? {};
    return sensitive || (computed && !optional) ? [] : [value];
  });
  for (const source of sources) texts.add(source);
  // A document can come back in another notation, as Helm's YAML does in JSON, where no search would find it.
  const hasDocument = sources.some((source) => holdsSecretDocument(source));
  return mapComputed(block, hidden, (value, type, isSettable) =>
    texts.hide(hasDocument && !isSettable ? hideDocuments(value) : value, type),
  );
}

/**
 * For an object whose schema may not be at hand: the texts of its secrets that it repeats in a part without a mark.
 * Undefined if it can have no copy at all. A document may have one that no search finds.
 */
export function copiedSecrets(object: Value, block: BlockSchema | undefined): string[] | undefined {
  const texts = textsToFindIn(object);
  texts.add(object);
  const found = [...texts.foundIn(object, block ? impliedType(block) : objectOf([]))];
  return found.length > 0 || holdsSecretDocument(object) ? found : undefined;
}

/** A text in a public attribute is no secret. Hiding an ARN for the region in it would hide every policy that has it. */
function textsToFindIn(object: Value): SecretTexts {
  const names = PUBLIC_ATTRIBUTES.flatMap((name) => {
    const value = object.get(name);
    return value?.isPresent && value.kind === 'string' ? value.asString() : [];
  });
  return new SecretTexts((text) => text.length >= MIN_LENGTH_INSIDE && !names.some((name) => name.includes(text)));
}

/** Changes each value that the provider may fill in, at any depth. */
function mapComputed(
  block: BlockSchema,
  object: Value,
  change: (value: Value, type: Type, isSettable: boolean) => Value,
): Value {
  return mapMembers(object, (value, key) => {
    const [attribute, nest] = [block.attributes.get(String(key)), nestsOf(block).get(String(key))];
    if (attribute?.sensitive || isSecret(value)) return value;
    const inNested = (one: Value): Value => (isSecret(one) ? one : mapComputed(nest!.block, one, change));
    const inner = !nest ? value : isSingle(nest.nesting) ? inNested(value) : mapMembers(value, inNested);
    if (!attribute?.computed && !nest?.block.computed) return inner;
    return change(inner, memberType(impliedType(block), key), attribute?.optional ?? true);
  });
}

/** JSON or YAML that is not empty. */
function isDocument(value: Value): boolean {
  if (!value.isPresent || value.kind !== 'string') return false;
  const text = value.asString();
  return /^[{[]\s*["{[]/.test(text) || (text.includes('\n') && /:\s/.test(text));
}

function holdsSecretDocument(value: Value, insideSecret: boolean = false): boolean {
  if (!value.isPresent || !(insideSecret || containsSecret(value))) return false;
  const members = value.isSequence ? value.items() : value.isMapping ? [...value.entries().values()] : [];
  return isDocument(value) || members.some((member) => holdsSecretDocument(member, insideSecret || isSecret(value)));
}

function hideDocuments(value: Value): Value {
  if (isSecret(value)) return value;
  return isDocument(value) ? value.withMarks([HIDDEN]) : mapMembers(value, hideDocuments);
}

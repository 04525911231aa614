import { didYouMean, plural, type Diagnostics, type Range } from '../../base/index.ts';
import {
  csvHeaderHint,
  friendlyName,
  isSecret,
  isWhole,
  NO_MARKS,
  NUMBER,
  STRING,
  toInteger,
  tryConvert,
  Value,
  type Mark,
} from '../values/index.ts';
import type { TraversalStep } from './syntax.ts';

const SET_HAS_NO_KEYS =
  'The elements of a set have no keys or positions. Loop over it with "for", or convert it with tolist().';

/** Applies attribute names and literal keys. After an error the result is `Value.DYNAMIC`. */
export function applySteps(value: Value, steps: readonly TraversalStep[], sink: Diagnostics, from: number = 0): Value {
  let result = value;
  for (let at = from; at < steps.length; at++) result = applyStep(result, steps[at]!, sink);
  return result;
}

export function applyStep(value: Value, step: TraversalStep, sink: Diagnostics): Value {
  return step.kind === 'attr'
    ? getAttribute(value, step.name, step.range, sink)
    : getIndex(value, step.key, step.range, sink);
}

function getAttribute(value: Value, name: string, range: Range, sink: Diagnostics): Value {
  const found = value.get(name) ?? value.get(name.normalize()) ?? unknownMember(value, name);
  if (found) return found.withMarks(value.marks);
  if (value.isNull) {
    const detail = `The value is null, so it has no "${name}". Test for null first, or use try().`;
    sink.error('Attempt to get attribute from null value', detail, range);
  } else if (value.kind === 'map') {
    sink.error('Missing map element', `The map has no key "${name}".${suggestKey(value, name)}`, range);
  } else {
    sink.error('Unsupported attribute', describeMissingAttribute(value, name), range);
  }
  return Value.DYNAMIC;
}

/** What an unknown value's type says about one of its members. */
function unknownMember(value: Value, name: string): Value | undefined {
  if (value.isKnown) return undefined;
  const { type } = value;
  if (type.kind === 'dynamic') return Value.DYNAMIC;
  const member = type.kind === 'map' ? type.element : type.kind === 'object' ? type.attributes.get(name) : undefined;
  return member && Value.unknown(member);
}

function describeMissingAttribute(value: Value, name: string): string {
  if (value.kind === 'object') return `The object has no attribute "${name}".${suggestKey(value, name)}`;
  if (value.kind === 'set') return `A set has no attributes. To read "${name}" from every element, write [*].${name}.`;
  if (value.isSequence)
    return `A ${value.kind} has no attributes. Pick an element, as in [0].${name}, or read from all with [*].${name}.`;
  return `A ${value.kind} has no attributes.`;
}

function suggestKey(value: Value, name: string): string {
  const names = visibleNames(value);
  return csvHeaderHint(name, names) || didYouMean(name, names);
}

function visibleNames(value: Value): string[] {
  if (isSecret(value)) return [];
  if (value.isKnown) return [...value.entries().keys()];
  return value.type.kind === 'object' ? [...value.type.attributes.keys()] : [];
}

/** No message quotes the key, which may be a secret. */
export function getIndex(collection: Value, key: Value, range: Range, sink: Diagnostics): Value {
  if (collection.isNull) {
    sink.error(
      'Attempt to index null value',
      'The value is null, so it has no elements. Test for null first, or use try().',
      range,
    );
    return Value.DYNAMIC;
  }
  const found = findElement(collection, key);
  if (typeof found !== 'string') return found.withMarks(collection.marks).withMarks(marksPassedBy(key, collection));
  sink.error('Invalid index', found, range);
  return Value.DYNAMIC;
}

/** As in the peers, a key never marks an object's attribute, and projects rely on it (expressions/sensitive-keys). */
function marksPassedBy(key: Value, { kind, isKnown }: Value): readonly Mark[] {
  const passes = key.isKnown && (kind === 'tuple' || (isKnown && kind !== 'object'));
  return passes ? key.marks : NO_MARKS;
}

/** The element, or why there is none. */
function findElement(collection: Value, givenKey: Value): Value | string {
  if (givenKey.isNull) return 'The key is null.';
  const { kind } = collection;
  if (kind === 'dynamic' || givenKey.kind === 'dynamic') return Value.DYNAMIC;
  if (kind === 'set') return SET_HAS_NO_KEYS;
  if (!collection.isSequence && !collection.isMapping) return `A ${kind} has no elements.`;
  const key = tryConvert(givenKey, collection.isMapping ? STRING : NUMBER);
  if (!key)
    return `The key of this ${kind} must be a ${collection.isMapping ? 'string' : 'number'}, and this ${friendlyName(givenKey.type)} is not one.`;
  if (kind === 'list' || kind === 'map') {
    const { type } = collection;
    if ('element' in type && !(key.isKnown && collection.isKnown)) return Value.unknown(type.element);
  }
  if (!key.isKnown) return Value.DYNAMIC;
  if (collection.isMapping) {
    return (
      collection.get(key.asString()) ??
      unknownMember(collection, key.asString()) ??
      `The ${kind} has no element with this key.${(!isSecret(givenKey) && csvHeaderHint(key.asString(), visibleNames(collection))) || ' For a fallback, use lookup() or try().'}`
    );
  }
  const position = toInteger(key.asNumber()) ?? -1;
  if (collection.isKnown)
    return (
      collection.items()[position] ?? describeBadPosition(key, isSecret(collection) ? undefined : collection.length)
    );
  const elements = collection.type.kind === 'tuple' ? collection.type.elements : [];
  return elements[position] ? Value.unknown(elements[position]) : describeBadPosition(key, elements.length);
}

function describeBadPosition(key: Value, length: number | undefined): string {
  if (!isWhole(key.asNumber())) return 'A position must be a whole number.';
  if (length === undefined) return 'The list has no element at this position.';
  if (length === 0) return 'The list is empty. For a list that may be empty, use one() or try().';
  return `The list has ${plural(length, 'element')}, so its positions run from 0 to ${length - 1}.`;
}

import { memoise } from '../../base/index.ts';
import { indexStep, Value, type Path } from '../../language/values/index.ts';
import type { AttributeSchema, BlockSchema } from './model.ts';
import { mapAttributes, mapNestedObjects, nestedObjects, nestsOf, type Nest } from './nesting.ts';

/** Where in a block a flag occurs, so that a walk can skip the rest. */
interface Flagged {
  readonly attributes: readonly string[];
  readonly nests: readonly (readonly [string, Nest])[];
}

type FlagFinder = (block: BlockSchema) => Flagged;

function flagFinder(isFlagged: (attribute: AttributeSchema) => boolean): FlagFinder {
  const find: FlagFinder = memoise((block) => {
    const attributes = [...block.attributes].filter(([, attribute]) => isFlagged(attribute)).map(([name]) => name);
    const nests = [...nestsOf(block)].filter(([name, nest]) => !attributes.includes(name) && hasAny(find(nest.block)));
    return { attributes, nests };
  });
  return find;
}

function hasAny({ attributes, nests }: Flagged): boolean {
  return attributes.length > 0 || nests.length > 0;
}

const findSensitive = flagFinder(({ sensitive }) => sensitive);
const findWriteOnly = flagFinder(({ writeOnly }) => writeOnly);

/** Includes attributes that are null. A set that holds one is listed whole. */
export function sensitivePaths(block: BlockSchema, value: Value): Path[] {
  return flaggedPaths(findSensitive, block, value, []);
}

/** Includes attributes that are null. */
export function writeOnlyPaths(block: BlockSchema, value: Value): Path[] {
  return flaggedPaths(findWriteOnly, block, value, []);
}

function flaggedPaths(find: FlagFinder, block: BlockSchema, object: Value, path: Path): Path[] {
  if (!object.isPresent) return [];
  const { attributes, nests } = find(block);
  const paths = attributes.map((name): Path => [...path, { kind: 'attr', name }]);
  for (const [name, nest] of nests) {
    const nestPath: Path = [...path, { kind: 'attr', name }];
    const inner = [...nestedObjects(nest.nesting, object.get(name)!)].flatMap(([key, nested]) =>
      flaggedPaths(find, nest.block, nested, key === undefined ? nestPath : [...nestPath, indexStep(key)]),
    );
    if (nest.nesting !== 'set') for (const found of inner) paths.push(found);
    else if (inner.length > 0) paths.push(nestPath);
  }
  return paths;
}

/** Write-only attributes become plain nulls, without their marks. */
export function nullWriteOnly(block: BlockSchema, value: Value): Value {
  if (!hasAny(findWriteOnly(block))) return value;
  return mapAttributes(value, (part, name) => {
    const attribute = block.attributes.get(name);
    if (attribute?.writeOnly) return part.isNull && !part.containsMarks ? part : Value.null(attribute.type);
    const nest = nestsOf(block).get(name);
    return nest ? mapNestedObjects(nest.nesting, part, (object) => nullWriteOnly(nest.block, object)) : part;
  });
}

/** The innermost attribute that a path leads to or into. */
export function attributeAtPath(block: BlockSchema, path: Path): AttributeSchema | undefined {
  let inside: BlockSchema | undefined = block;
  let found: AttributeSchema | undefined;
  for (const step of path) {
    if (!inside) break;
    if (step.kind !== 'attr') continue;
    found = inside.attributes.get(step.name);
    inside = nestsOf(inside).get(step.name)?.block;
  }
  return found;
}

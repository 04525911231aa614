import { memoise } from '../../base/index.ts';
import {
  isSingle,
  sortedByName,
  type AttributeSchema,
  type BlockSchema,
  type NestedAttributes,
  type NestedBlockSchema,
} from '../../model/schema/index.ts';
import { Value, type Type } from '../../language/values/index.ts';
import {
  attributeChange,
  containerEdit,
  diffOf,
  forcesReplacement,
  unlessNull,
  withSides,
  type Change,
} from './change.ts';
import { changesByContent, changesByIndex, changesByKey } from './members.ts';
import type { Diff, Edit, LabelledDiff } from './model.ts';
import { diffConcealed, diffValue, mappingDiff, presentAttributes, sequenceDiff } from './value-diff.ts';

export function diffResource(change: Change, block: BlockSchema): Diff {
  return diffBlock(couldBeLegacy(block) ? { ...change, isLegacy: true } : change, block);
}

function diffBlock(outer: Change, block: BlockSchema): Diff {
  return diffConcealed(outer, (change) => {
    const attributes = new Map<string, Diff>();
    for (const [name, attribute] of presentAttributes(change, block.attributes.keys())) {
      attributes.set(name, diffAttribute(attribute, block.attributes.get(name)!));
    }
    const blocks = new Map<string, LabelledDiff[]>();
    const members = [...attributes.values()];
    for (const [name, nested] of block.blocks) {
      const diffs = diffBlocks(attributeChange(change, name), nested);
      if (diffs.length > 0 || !isSingle(nested.nesting)) blocks.set(name, diffs);
      for (const { diff } of diffs) members.push(diff);
    }
    const edit = containerEdit(change, members);
    return diffOf(change, edit, { kind: 'block', attributes: withWriteOnly(attributes, block, change, edit), blocks });
  });
}

function withWriteOnly(
  attributes: ReadonlyMap<string, Diff>,
  block: BlockSchema,
  change: Change,
  blockEdit: Edit,
  isNested = false,
): ReadonlyMap<string, Diff> {
  const names = writeOnlyNames(block);
  if (names.length === 0) return attributes;
  const added = names.map((name): [string, Diff] => {
    const attribute = attributeChange(change, name);
    const edit = blockEdit === 'update' && !forcesReplacement(attribute) ? 'same' : blockEdit;
    // Terraform says so only inside a nested attribute.
    const isSensitive = isNested && [change.before, change.after].some((side) => side?.get(name)?.hasMark('sensitive'));
    return [name, diffOf(attribute, edit, { kind: 'write-only', isSensitive })];
  });
  return sortedByName([...attributes, ...added]);
}

const writeOnlyNames = memoise((block: BlockSchema) =>
  [...block.attributes].filter(([, { writeOnly }]) => writeOnly).map(([name]) => name),
);

function diffAttribute(change: Change, { type, nested }: AttributeSchema): Diff {
  if (!nested) return diffValue(change, type);
  const diff = diffConcealed(change, (plain) => diffNested(plain, nested));
  if (nested.nesting !== 'single' || diff.kind !== 'unknown' || diff.before?.kind !== 'object') return diff;
  // A single object that becomes unknown keeps its attributes, and each becomes unknown.
  const unknowns = Value.object(Array.from(nested.attributes, ([name, one]) => [name, Value.unknown(one.type)]));
  return { ...diff, before: diffNested(withSides(change, change.before, unknowns), nested) };
}

function diffNested(change: Change, nested: NestedAttributes): Diff {
  const diffObject = (object: Change): Diff => {
    const attributes = presentAttributes(object, nested.attributes.keys());
    const diff = mappingDiff(object, 'object', attributes, (each, name) =>
      diffAttribute(each, nested.attributes.get(name)!),
    );
    return { ...diff, members: withWriteOnly(diff.members, nested, object, diff.edit, true), isNested: true };
  };
  const diffElement = (element: Change): Diff => diffConcealed(element, diffObject);
  switch (nested.nesting) {
    case 'single':
      return diffObject(change);
    case 'list':
      return { ...sequenceDiff(change, 'list', changesByIndex(change), diffElement), isNested: true };
    case 'set':
      return { ...sequenceDiff(change, 'set', changesByContent(change), diffElement), isNested: true };
    case 'map':
      return { ...mappingDiff(change, 'map', changesByKey(change), diffElement), isNested: true };
  }
}

function diffBlocks(change: Change, { nesting, block }: NestedBlockSchema): LabelledDiff[] {
  const { before, after } = change;
  if (!before && !after) return [];
  if (isSingle(nesting)) return [{ label: undefined, diff: diffBlock(change, block) }];
  const found: LabelledDiff[] = [];
  const isUnknown = after?.isKnown === false;
  if (isUnknown) {
    const diff = diffOf(change, before ? 'update' : 'create', { kind: 'unknown', before: undefined });
    found.push({ label: undefined, diff });
  }
  const known = isUnknown ? withSides(change, before, undefined) : change;
  const members: [string | undefined, Change][] =
    nesting === 'map'
      ? changesByKey(known)
      : (nesting === 'set' ? changesByContent(known) : changesByIndex(known)).map((member) => [undefined, member]);
  for (const [label, member] of members) {
    if (!unlessNull(member.before) && !unlessNull(member.after)) continue;
    // Blocks are drawn one by one, so each takes on what holds for all of them.
    const marked = withSides(
      member,
      member.before?.withMarks(before!.marks),
      member.after?.withMarks((after ?? before)!.marks),
    );
    const diff = diffBlock(marked, block);
    found.push({ label, diff: forcesReplacement(change) ? { ...diff, forcesReplacement: true } : diff });
  }
  return found;
}

/** Whether the legacy SDK could have declared this schema. */
const couldBeLegacy: (block: BlockSchema) => boolean = memoise(
  (block) =>
    [...block.attributes.values()].every(({ type, nested }) => !nested && isLegacyType(type)) &&
    [...block.blocks.values()].every(
      (nested) => nested.nesting !== 'map' && nested.nesting !== 'group' && couldBeLegacy(nested.block),
    ),
);

function isLegacyType(type: Type): boolean {
  if (type.kind === 'map') return !['list', 'set', 'map', 'tuple', 'object', 'dynamic'].includes(type.element.kind);
  return type.kind !== 'object' && type.kind !== 'tuple' && type.kind !== 'dynamic';
}

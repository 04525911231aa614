import { BOOL, DYNAMIC, STRING, type Type } from '../../../language/values/index.ts';
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from '../../../model/schema/index.ts';

export interface ArgumentShape extends AttributeSchema {
  /** The values that it takes, as they are written. */
  readonly choices?: readonly string[] | undefined;
}

export interface NestedShape extends NestedBlockSchema {
  readonly block: Shape;
}

/** What may be written in a block. A provider's schema is one. */
export interface Shape extends BlockSchema {
  readonly labels?: readonly string[] | undefined;
  readonly attributes: ReadonlyMap<string, ArgumentShape>;
  readonly blocks: ReadonlyMap<string, NestedShape>;
}

/** A text is an argument's description. A name that ends in `!` is required, and a block's labels follow its type. */
export type Members = Readonly<Record<string, string | Partial<ArgumentShape> | Shape>>;

export function shape(description: string, members: Members = {}): Shape {
  const [attributes, blocks] = [new Map<string, ArgumentShape>(), new Map<string, NestedShape>()];
  for (const [key, member] of Object.entries(members)) {
    const [name = '', ...labels] = key.replace('!', '').split(' ');
    if (typeof member === 'object' && 'blocks' in member) {
      blocks.set(name, { nesting: 'list', minItems: 0, maxItems: 0, block: { ...member, labels } });
    } else {
      const given = typeof member === 'string' ? { description: member } : member;
      attributes.set(name, argument({ required: key.endsWith('!'), ...given }));
    }
  }
  return { description, attributes, blocks };
}

export function argument(given: Partial<ArgumentShape>): ArgumentShape {
  const flags = { required: false, optional: !given.required, computed: false, sensitive: false, writeOnly: false };
  return { type: DYNAMIC, ...flags, ...given };
}

export const typed = (type: Type, description: string): Partial<ArgumentShape> => ({ type, description });
export const text = (description: string): Partial<ArgumentShape> => typed(STRING, description);
export const flag = (description: string): Partial<ArgumentShape> => typed(BOOL, description);
export const choice = (description: string, ...choices: string[]): Partial<ArgumentShape> => ({ description, choices });

/** The language's own members, with those that a provider or a module adds. */
export function joined(own: Shape, added: Shape | undefined): Shape {
  if (!added) return own;
  return {
    ...own,
    ...(added.description ? { description: added.description, markdown: added.markdown } : {}),
    deprecated: added.deprecated,
    attributes: new Map([...added.attributes, ...own.attributes]),
    blocks: new Map([...added.blocks, ...own.blocks]),
  };
}

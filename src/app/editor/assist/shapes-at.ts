import { backendNames, backendType } from '../../../adapters/backend/index.ts';
import { builtinProvisioners } from '../../../adapters/provision/index.ts';
import { Diagnostics } from '../../../base/index.ts';
import { asTraversal, type NativeBlock, type OpenBlock } from '../../../language/hcl/index.ts';
import { isCollection, type Type } from '../../../language/values/index.ts';
import { decodeVariable } from '../../../model/config/index.ts';
import type { ProviderSchema, SchemaMode } from '../../../model/schema/index.ts';
import type { Declaration } from '../names/declarations.ts';
import { seenFrom, type Document } from './document.ts';
import { FILE_SHAPES } from './file-shapes.ts';
import { DYNAMIC_BLOCK } from './module-shapes.ts';
import { argument, joined, shape, type ArgumentShape, type Shape } from './shape.ts';

/** A block as the parser has it, or as far as it is typed. */
export type Header = Pick<OpenBlock, 'type' | 'labels'> & Partial<Pick<NativeBlock, 'body'>>;

export const MODES = new Map<string, SchemaMode>([
  ['resource', 'managed'],
  ...(['data', 'ephemeral', 'action', 'list'] as const).map((mode) => [mode, mode] as const),
]);

/** What may be written inside the last of some nested blocks, or in the file if there is none. */
export async function shapeAt(whole: Document, blocks: readonly Header[]): Promise<Shape | undefined> {
  const { kind } = whole.file;
  const document = seenFrom(whole, blocks[0]?.body && (blocks[0] as NativeBlock));
  let at = kind === 'variables' ? inputsOf(document, document.owner, true) : kind && FILE_SHAPES[kind];
  for (const [depth, block] of blocks.entries()) {
    if (block.type === 'dynamic' && at && !at.blocks.has('dynamic')) {
      at = holding(DYNAMIC_BLOCK, 'content', nestedIn(at, block.labels[0] ?? ''));
    } else {
      const own: Shape | undefined = at && nestedIn(at, block.type);
      // Only the language's own blocks have labels to go by.
      at = own?.labels ? await completed(document, own, block, blocks[depth - 1]) : own;
    }
  }
  return at;
}

/** Older providers let a list of objects be written as blocks. */
function nestedIn({ blocks, attributes }: Shape, type: string): Shape | undefined {
  const attribute = attributes.get(type);
  return (
    blocks.get(type)?.block ??
    (attribute && isCollection(attribute.type) ? shapeOfType(attribute.type.element) : undefined)
  );
}

export function shapeOfType(type: Type): Shape | undefined {
  if (type.kind !== 'object') return undefined;
  const members = Array.from(
    type.attributes,
    ([name, member]) => [name, argument({ type: member, required: !type.optional?.has(name) })] as const,
  );
  return { attributes: new Map(members), blocks: new Map() };
}

function holding(outer: Shape, name: string, inner: Shape | undefined): Shape {
  const nested = outer.blocks.get(name)!;
  const block = { ...joined(nested.block, inner), labels: undefined };
  return { ...outer, blocks: new Map(outer.blocks).set(name, { ...nested, block }) };
}

async function completed(document: Document, own: Shape, block: Header, parent: Header | undefined): Promise<Shape> {
  const { file, snapshot, outlines, owner } = document;
  const [label = ''] = block.labels;
  if (!snapshot) return own;
  const provisioners = builtinProvisioners(snapshot.root.machine);
  switch (block.type) {
    case 'provider':
      return joined(own, real(schemaOf(document, label)?.provider));
    case 'provider_meta':
      return joined(own, real(schemaOf(document, label)?.providerMeta));
    case 'module': {
      const { folder } = parent ? { folder: undefined } : outlines.call(owner, label);
      return joined(own, folder === undefined ? undefined : inputsOf(document, folder, true));
    }
    case 'variables':
      return joined(own, file.kind === 'test' ? inputsOf(document, owner, false) : undefined);
    case 'backend':
      return joined(own, backendNames().includes(label) ? (await backendType(label)).schema : undefined);
    case 'cloud':
      return joined(own, (await backendType('cloud')).schema);
    case 'provisioner':
      return joined(own, provisioners.get(label)?.schema);
    case 'connection':
      return joined(own, provisioners.connectionSchema);
    default: {
      const schema = resourceShape(document, block);
      return own.blocks.has('config') ? holding(own, 'config', schema) : joined(own, schema);
    }
  }
}

/** Only what the provider defines. Undefined if the provider is not at hand. */
export function resourceShape(document: Document, { type, labels: [name = ''], body }: Header): Shape | undefined {
  const [mode, chosen] = [MODES.get(type), body?.attributes.get('provider')?.expression];
  const provider = (chosen && asTraversal(chosen)?.root) ?? name.split('_')[0]!;
  return real(mode && schemaOf(document, provider)?.resource(mode, name)?.block);
}

export function schemaOf({ snapshot, config }: Document, localName: string): ProviderSchema | undefined {
  return /^[\w-]+$/.test(localName) && config
    ? snapshot!.providers.schemas.get(config.providerSource(localName))
    : undefined;
}

function real(schema: Shape | undefined): Shape | undefined {
  return schema?.isOpen ? undefined : schema;
}

function inputsOf({ outlines }: Document, folder: string, canRequire: boolean): Shape {
  const variables = [...outlines.of(folder)].filter(([id]) => id.startsWith('var.'));
  const inputs = variables.map(([id, declarations]) => {
    const input = inputOf(declarations);
    return [id.slice('var.'.length), canRequire ? input : { ...input, required: false, optional: true }] as const;
  });
  return { ...shape(''), attributes: new Map(inputs) };
}

/** A variable is a secret if any of its declarations says so. */
export function inputOf(declarations: readonly Declaration[]): ArgumentShape {
  const all = declarations.map(({ block }) => decodeVariable({ block: block! }, new Diagnostics()));
  return argument({
    type: (all.findLast(({ hasType }) => hasType) ?? all[0]!).type,
    description: all.find(({ description }) => description)?.description,
    required: all.every((variable) => !variable.default),
    sensitive: all.some(({ sensitive, ephemeral }) => sensitive || ephemeral),
    deprecated: all.some(({ deprecated }) => deprecated !== undefined),
  });
}

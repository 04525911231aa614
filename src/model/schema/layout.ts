import { Diagnostics, didYouMean, type Diagnostic, type Range, memoise } from '../../base/index.ts';
import { asTraversal, type Attribute, type Block, type Body, type Expression } from '../../language/hcl/index.ts';
import type { Type } from '../../language/values/index.ts';
import { blockSchema } from './build.ts';
import type { BlockSchema, NestedBlockSchema } from './model.ts';

/** What a body holds, sorted out against its schema. It is the same for every instance of a resource. */
export interface Layout {
  readonly attributes: ReadonlyMap<string, Attribute>;
  /** Only the types that are written. It includes attributes that are written as blocks. */
  readonly blocks: ReadonlyMap<string, WrittenBlocks>;
  readonly diagnostics: readonly Diagnostic[];
}

export interface WrittenBlocks {
  readonly schema: NestedBlockSchema;
  /** The schema declares an attribute, which is written as blocks here. */
  readonly isAttribute: boolean;
  readonly written: readonly WrittenBlock[];
}

export interface WrittenBlock {
  /** For a `dynamic` block, its `content`. */
  readonly body: Body;
  readonly range: Range;
  readonly label: string | undefined;
  readonly dynamic:
    | { readonly forEach: Expression; readonly iterator: string; readonly labels: Expression | undefined }
    | undefined;
}

const DYNAMIC_BLOCK = { type: 'dynamic', labels: ['type'] };

const layouts = memoise((body: Body) => memoise((block: BlockSchema) => findLayout(body, block)));

export function layoutOf(body: Body, block: BlockSchema): Layout {
  return layouts(body)(block);
}

function findLayout(body: Body, block: BlockSchema): Layout {
  const sink = new Diagnostics();
  const asBlocks = attributesWrittenAsBlocks(body, block);
  const schemas = new Map([...block.blocks, ...asBlocks]);
  const attributes = [...block.attributes].filter(([name]) => !asBlocks.has(name));
  const content = body.content(
    {
      attributes: attributes.map(([name, { required }]) => ({ name, required })),
      blocks: [
        ...[...schemas].map(([type, { nesting }]) => ({ type, labels: nesting === 'map' ? ['key'] : [] })),
        ...(block.attributes.has('dynamic') ? [] : [DYNAMIC_BLOCK]),
      ],
    },
    sink,
  );
  const blocks = new Map<string, WrittenBlocks & { written: WrittenBlock[] }>();
  for (const found of content.blocks) {
    const type = typeOf(found);
    const schema = schemas.get(type);
    if (!schema) {
      const detail = `No block of type "${type}" is expected here.${didYouMean(type, schemas.keys())}`;
      sink.error('Unsupported block type', detail, found.labelRanges[0]);
      continue;
    }
    const written =
      found.type === 'dynamic'
        ? dynamicBlock(found, schema, sink)
        : { body: found.body, range: found.range, label: found.labels[0], dynamic: undefined };
    if (!written) continue;
    if (!blocks.has(type)) blocks.set(type, { schema, isAttribute: asBlocks.has(type), written: [] });
    blocks.get(type)!.written.push(written);
  }
  return { attributes: content.attributes, blocks, diagnostics: sink.list };
}

function typeOf(block: Block): string {
  return block.type === 'dynamic' ? (block.labels[0] ?? '') : block.type;
}

function dynamicBlock(found: Block, schema: NestedBlockSchema, sink: Diagnostics): WrittenBlock | undefined {
  const labels = schema.nesting === 'map' ? [{ name: 'labels', required: true }] : [];
  const errorsBefore = sink.errorCount;
  const { attributes, blocks } = found.body.content(
    {
      attributes: [{ name: 'for_each', required: true }, { name: 'iterator' }, ...labels],
      blocks: [{ type: 'content' }],
    },
    sink,
  );
  if (sink.errorCount > errorsBefore) return undefined;
  const [content, extra] = blocks;
  if (!content) {
    const detail = 'A dynamic block needs a content block, which describes each block that it makes.';
    sink.error('Missing dynamic content block', detail, found.range);
    return undefined;
  }
  if (extra) {
    sink.error('Extraneous dynamic content block', 'A dynamic block has one content block only.', extra.range);
    return undefined;
  }
  const iteratorName = attributes.get('iterator')?.expression;
  const iterator = iteratorName && asTraversal(iteratorName);
  if (iteratorName && iterator?.steps.length !== 0) {
    const summary = iterator ? 'Invalid dynamic iterator name' : 'Invalid expression';
    sink.error(summary, 'The iterator is one bare name, like: iterator = rule', iteratorName.range);
    return undefined;
  }
  const dynamic = {
    forEach: attributes.get('for_each')!.expression,
    iterator: iterator?.root ?? typeOf(found),
    labels: attributes.get('labels')?.expression,
  };
  return { body: content.body, range: found.range, label: undefined, dynamic };
}

/** Where both forms are possible, as always in JSON, the attribute wins. */
function attributesWrittenAsBlocks(body: Body, block: BlockSchema): ReadonlyMap<string, NestedBlockSchema> {
  const candidates = blockLikeAttributes(block);
  if (candidates.size === 0) return candidates;
  const names = [...candidates.keys()];
  const ignored = new Diagnostics();
  const { attributes } = body.partialContent({ attributes: names.map((name) => ({ name })) }, ignored);
  const { blocks } = body.partialContent({ blocks: [...names.map((type) => ({ type })), DYNAMIC_BLOCK] }, ignored);
  const written = new Set(blocks.map(typeOf));
  return new Map([...candidates].filter(([name]) => written.has(name) && !attributes.has(name)));
}

/** The legacy SDK declares some blocks as lists or sets of objects, and these may still be written as blocks. */
const blockLikeAttributes = memoise((block: BlockSchema): ReadonlyMap<string, NestedBlockSchema> => {
  const found = new Map<string, NestedBlockSchema>();
  for (const [name, { type, nested }] of block.attributes) {
    if (nested) return new Map();
    if ((type.kind !== 'list' && type.kind !== 'set') || type.element.kind !== 'object') continue;
    const attributes: Record<string, Type> = Object.fromEntries(type.element.attributes);
    found.set(name, { nesting: type.kind, block: blockSchema({ attributes }), minItems: 0, maxItems: 0 });
  }
  return found;
});

import { Diagnostics, entryOf, rangeBetween, type Range } from '../../../base/index.ts';
import { NativeBody, type Attribute, type Block, type Body } from '../../../language/hcl/index.ts';
import { argumentOf, blocksIn, plainText } from '../project/module-calls.ts';
import type { ParsedFile } from '../project/parsed-file.ts';

export interface Declaration {
  /** As a reference starts, like `var.size` or `data.aws_ami.base`. Also `output.url` and `provider.aws.west`. */
  readonly id: string;
  /** Without quotes. */
  readonly nameRange: Range;
  readonly range: Range;
  /** A local has an attribute instead. */
  readonly block?: Block;
  readonly attribute?: Attribute;
}

const NAMED = [
  ...['variable', 'output', 'module', 'provider', 'check'].map((type) => `${type} name`),
  ...['resource', 'data', 'ephemeral', 'action', 'list'].map((type) => `${type} type name`),
];

const found = new WeakMap<ParsedFile, Declaration[]>();

export function declarationsIn(file: ParsedFile): readonly Declaration[] {
  return entryOf(found, file, () => {
    const blocks = blocksIn(file.body, ...(file.kind === 'policy' ? ['input name'] : NAMED));
    const scoped = blocks.flatMap(({ type, body }) => (type === 'check' ? blocksIn(body, 'data type name') : []));
    return [...[...blocks, ...scoped].map(declarationOf), ...localsIn(file.body)];
  });
}

export function localsIn(body: Body): Declaration[] {
  return blocksIn(body, 'locals').flatMap((block) =>
    attributesOf(block.body).map((attribute) => ({
      id: `local.${attribute.name}`,
      nameRange: withoutQuotes(attribute.nameRange),
      range: rangeBetween(attribute.nameRange, attribute.expression.range),
      attribute,
    })),
  );
}

export function attributesOf(body: Body): Attribute[] {
  return [...body.justAttributes(new Diagnostics()).values()];
}

export function declarationOf(block: Block): Declaration {
  const { type, labels, labelRanges, body } = block;
  const alias = type === 'provider' ? plainText(argumentOf(body, 'alias')) : undefined;
  const start = type === 'resource' ? [] : [type === 'variable' ? 'var' : type];
  const id = [...start, ...labels, ...(alias ? [alias] : [])].join('.');
  return { id, nameRange: withoutQuotes(labelRanges.at(-1)!), range: wholeRange(block), block };
}

/** From the type to the closing brace. */
export function wholeRange({ range, body, labelRanges }: Block): Range {
  if (body instanceof NativeBody) return { ...range, end: Math.max(range.end, body.range.end) };
  return labelRanges.at(-1) ?? range;
}

export function withoutQuotes(range: Range): Range {
  const { file, start, end } = range;
  if (file.text[start] !== '"') return range;
  return file.range(start + 1, end > start + 1 && file.text[end - 1] === '"' ? end - 1 : end);
}

export function lastName(id: string): string {
  return id.slice(id.lastIndexOf('.') + 1);
}

import { childrenOf, NativeBody, type Block, type Expression } from '../../../language/hcl/index.ts';
import { RESERVED_NAMES } from '../../../model/config/index.ts';
import { argumentOf, blocksIn } from '../project/module-calls.ts';
import type { ParsedFile } from '../project/parsed-file.ts';
import { attributesOf, declarationsIn, localsIn, withoutQuotes } from './declarations.ts';
import type { Outlines } from './outlines.ts';
import { ReferenceReader, type Bound, type Occurrence } from './reference-reader.ts';
import { readTestFile } from './test-occurrences.ts';

/** Every place where a file declares or uses a name. `owner` is the folder of its module. */
export function occurrencesIn(file: ParsedFile, owner: string, outlines: Outlines): Occurrence[] {
  const { kind, body, path } = file;
  const found: Occurrence[] = [];
  const isPolicy = kind === 'policy' || kind === 'policy-test';
  const reader = new ReferenceReader({ outlines, found, foldersOf: () => [isPolicy ? path : owner] });
  if (kind === 'variables') {
    for (const { name, nameRange } of attributesOf(body)) reader.note(`var.${name}`, withoutQuotes(nameRange));
  } else if (kind === 'test' || kind === 'mock') {
    readTestFile(file, owner, outlines, found);
  } else if (isPolicy) {
    const inner = file.native?.blocks.flatMap((block) => localsIn(block.body)) ?? [];
    for (const { id, nameRange } of [...declarationsIn(file), ...inner]) reader.note(id, nameRange, 'declaration');
    reader.body(body);
  } else if (kind === 'module' || kind === 'query') {
    for (const { id, nameRange } of declarationsIn(file)) reader.note(id, nameRange, 'declaration');
    if (body instanceof NativeBody) for (const block of body.blocks) readBlock(block, reader);
    else reader.body(body);
    for (const { labels, body: call } of blocksIn(body, 'module name')) {
      const { folder } = outlines.call(owner, labels[0]!);
      const escaped = call instanceof NativeBody ? blocksIn(call, '_') : [];
      for (const { name, nameRange } of [call, ...escaped.map((block) => block.body)].flatMap(attributesOf)) {
        if (folder && !RESERVED_NAMES.has(name))
          found.push({ folder, id: `var.${name}`, range: withoutQuotes(nameRange), role: 'use' });
      }
    }
  }
  return found;
}

/** For each type of block, the arguments that are not expressions. */
const STATIC = new Map([
  ['variable', ['type']],
  ['output', ['type']],
  ['module', ['providers']],
  ['moved', ['from', 'to']],
  ['removed', ['from']],
  ['import', ['to', 'provider']],
  ...['resource', 'data', 'ephemeral', 'action', 'list'].map((type): [string, string[]] => [type, ['provider']]),
]);

function readBlock({ type, body }: Block, reader: ReferenceReader): void {
  if (type === 'locals') return attributesOf(body).forEach(({ expression }) => reader.expression(expression));
  const statics = STATIC.get(type) ?? [];
  const bound = reader.body(body, undefined, (name) => statics.includes(name));
  for (const name of statics) {
    const expression = argumentOf(body, name);
    if (!expression || name === 'type') continue;
    if (name === 'provider') readProvider(expression, reader, bound);
    else if (name !== 'providers')
      reader.address(expression, type === 'moved' || type === 'removed' ? type : 'use', bound);
    else if (expression.kind === 'object') for (const { value } of expression.items) readProvider(value, reader, bound);
  }
}

function readProvider(expression: Expression, reader: ReferenceReader, bound: Bound): void {
  if (expression.kind === 'index') {
    const [source, key] = childrenOf(expression);
    reader.expression(key!, bound);
    return readProvider(source!, reader, bound);
  }
  if (expression.kind !== 'traversal') return;
  const { root, rootRange, steps } = expression.traversal;
  const [alias] = steps;
  if (alias?.kind === 'attr')
    reader.note(`provider.${root}.${alias.name}`, { ...alias.range, start: alias.range.start + 1 });
  else reader.note(`provider.${root}`, rootRange);
}

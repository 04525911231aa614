// The one way from a place in a file to values for people. It hides what the place itself makes a secret.
import { SourceFile, Diagnostics } from '../../../base/index.ts';
import {
  asKeyword,
  functionCallsOf,
  parseExpression,
  type Attribute,
  type Expression,
  type NativeBlock,
} from '../../../language/hcl/index.ts';
import { SENSITIVE, type Value } from '../../../language/values/index.ts';
import type { Repetition } from '../../../model/config/index.ts';
import { declarationOf } from '../names/declarations.ts';
import { covers } from '../project/parsed-file.ts';
import type { Document } from './document.ts';
import { doubtfulBlocks } from './doubtful-flags.ts';
import type { ArgumentShape } from './shape.ts';
import { MODES, resourceShape, shapeAt } from './shapes-at.ts';
import { valuesOf } from './values.ts';

/** Blocks whose arguments are addresses, types or credentials. */
const NO_VALUES = new Set(['moved', 'removed', 'terraform', 'language', 'variable', 'lifecycle', 'connection']);
const STATIC_ARGUMENTS = new Set(['depends_on', 'provider', 'providers', 'to', 'iterator', 'when', 'on_failure']);

export function repetitionOf(block: NativeBlock | undefined): Repetition | undefined {
  const own = block && block.type !== 'locals' ? block.body : undefined;
  const lifecycle = own?.blocks.find(({ type }) => type === 'lifecycle')?.body;
  const [count, forEach] = ['count', 'for_each'].map((name) => own?.attributes.get(name)?.expression);
  const enabled = lifecycle?.attributes.get('enabled')?.expression;
  return (count ?? forEach ?? enabled) && { count, forEach, enabled };
}

/** Of an argument's expression, or of a part of it. `blocks` are those around it. */
export async function valuesIn(
  document: Document,
  blocks: readonly NativeBlock[],
  attribute: Attribute,
  expression: Expression,
): Promise<Value[]> {
  const { file, snapshot, owner } = document;
  const [top] = blocks;
  const isStatic = top?.type !== 'locals' && STATIC_ARGUMENTS.has(attribute.name);
  if (!snapshot || !top || file.kind !== 'module' || isStatic || blocks.some(({ type }) => NO_VALUES.has(type)))
    return [];
  const isOwnCount = blocks.length === 1 && ['count', 'for_each'].includes(attribute.name);
  const values = (await valuesOf(snapshot)?.of(expression, owner, isOwnCount ? undefined : repetitionOf(top))) ?? [];
  if (isInsideSensitive(attribute.expression, expression)) return hidden(values);
  if (values.length === 0 || top.type === 'locals' || isOwnCount) return values;
  if (top.type === 'output') return isSecretOutput(document, declarationOf(top).id) ? hidden(values) : values;
  const argument = (await shapeAt(document, blocks))?.attributes.get(attribute.name);
  // Without a schema, nothing tells a password from a name.
  if (!argument || (MODES.has(top.type) && !resourceShape(document, top))) return [];
  return holdsSecret(argument) ? hidden(values) : values;
}

/** Of a name that a module declares, like `var.size`. */
export async function valuesOfName(document: Document, folder: string, id: string): Promise<Value[]> {
  const { snapshot } = document;
  const values = snapshot && valuesOf(snapshot);
  if (!id.startsWith('output.')) {
    const reference = parseExpression(new SourceFile('reference', id), new Diagnostics());
    return (await values?.of(reference, folder)) ?? [];
  }
  const output = snapshot?.configAt(folder)?.module.outputs.get(id.slice('output.'.length));
  const found = (output && (await values?.of(output.value, folder))) ?? [];
  return isSecretOutput({ ...document, owner: folder }, id) ? hidden(found) : found;
}

function isInsideSensitive(whole: Expression, { range: part }: Expression): boolean {
  return functionCallsOf(whole).some(
    ({ name, range }) => /^(core::)?sensitive$/.test(name) && covers(range, part.start),
  );
}

/** Anything but a plain false counts, and so does a block that is half typed. */
function isSecretOutput({ outlines, owner, snapshot }: Document, id: string): boolean {
  return (outlines.of(owner).get(id) ?? []).some(({ block, range }) => {
    const flags = block!.body.partialContent(
      { attributes: [{ name: 'sensitive' }, { name: 'ephemeral' }] },
      new Diagnostics(),
    );
    const file = outlines.files.parsed(range.file.name)!;
    const isBroken = [...file.broken, ...(snapshot ? doubtfulBlocks(file, snapshot) : [])].some(
      ({ start, end }) => start <= range.start && range.start < end,
    );
    return isBroken || [...flags.attributes.values()].some(({ expression }) => asKeyword(expression) !== 'false');
  });
}

function holdsSecret({ sensitive, writeOnly, nested }: ArgumentShape): boolean {
  return sensitive || writeOnly || [...(nested?.attributes.values() ?? [])].some(holdsSecret);
}

function hidden(values: readonly Value[]): Value[] {
  return values.slice(0, 1).map((value) => value.withMarks([SENSITIVE]));
}

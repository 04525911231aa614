// The places in an expression that an edit could have been made at.
import { Diagnostics, entryOf, groupBy, rangeText, type Range, type SourceFile } from '../../../base/index.ts';
import { parseFile, parseJsonFile, type Block, type Expression } from '../../../language/hcl/index.ts';
import { formatNumber, type Value } from '../../../language/values/index.ts';
import { bodySchema, type Module, type Variable } from '../../../model/config/index.ts';
import { likeliest, type Cause, type Edit } from './cause.ts';
import { formatKeys, type Keys } from './keys.ts';

const variablesOfFile = new WeakMap<SourceFile, ReadonlyMap<string, Block[]>>();

/** What is known to have changed behind an expression, or else the guess that it was edited, with the guesses behind it. */
export function orEdited(expression: Expression, keys: Keys, behind: readonly Cause[]): readonly Cause[] {
  const because = likeliest(behind);
  if (because[0] && !because[0].isGuess) return because;
  const { range } = expression;
  if (expression.kind === 'bare-key') return [editAt(range, 'literal', rangeText(range))];
  if (expression.kind === 'literal' || expression.kind === 'json-scalar') return literalEdits(range, expression.value);
  const isCollection = /tuple|object|array/.test(expression.kind);
  const guess = editAt(range, isCollection ? 'collection' : 'reference');
  return [{ ...guess, edit: { ...guess.edit, id: guess.edit.id + formatKeys(keys) }, because }];
}

export function editAt(range: Range, kind: Edit['kind'], text?: string): Cause & { edit: Edit } {
  return {
    subject: '',
    range,
    isGuess: true,
    edit: { kind, id: `${range.file.name}:${range.start}-${range.end}`, text },
  };
}

/** Each line of a heredoc is a place of its own. */
function literalEdits(range: Range, value: Value): Cause[] {
  const lines = [...rangeText(range).matchAll(/\S(?:.*\S)?/g)];
  if (!rangeText(range).includes('\n') || lines.length === 0) return [editAt(range, 'literal', textOf(value))];
  return lines.map(({ 0: text, index }) =>
    editAt(range.file.range(range.start + index, range.start + index + text.length), 'literal', text),
  );
}

/** All the words in a value, for finding a literal among them. */
export function textOf(value: Value | undefined): string {
  if (!value?.isPresent) return '';
  if (value.isSequence)
    return value
      .items()
      .map((item) => `\0${textOf(item)}\0`)
      .join('');
  if (value.isMapping) return Array.from(value.entries(), ([key, member]) => `\0${key}\0${textOf(member)}\0`).join('');
  return value.kind === 'string'
    ? value.asString()
    : value.kind === 'number'
      ? formatNumber(value.asNumber())
      : String(value.asBool());
}

/** The configuration keeps only the value of each. An override file has the last word. */
export function writtenArgument(
  { files }: Module,
  { name, range }: Variable,
  argument: 'default' | 'type',
): Expression | undefined {
  const blocks = [range.file, ...files.filter((file) => file !== range.file)].flatMap(
    (file) => variablesIn(file).get(name) ?? [],
  );
  return blocks
    .flatMap(
      ({ body }) => body.partialContent(bodySchema([argument]), new Diagnostics()).attributes.get(argument) ?? [],
    )
    .at(-1)?.expression;
}

function variablesIn(file: SourceFile): ReadonlyMap<string, Block[]> {
  return entryOf(variablesOfFile, file, () => {
    const body = (file.name.endsWith('.json') ? parseJsonFile : parseFile)(file, new Diagnostics());
    const { blocks } = body.partialContent(bodySchema([], ['variable name']), new Diagnostics());
    return groupBy(blocks, ({ labels }) => labels[0]!);
  });
}

import { asKeyword, isIdentifier, type NativeBlock, type TypingContext } from '../../../language/hcl/index.ts';
import { declarationsIn, localsIn, type Declaration } from '../names/declarations.ts';
import { moduleOfRun } from '../names/test-occurrences.ts';
import { argumentOf, blocksIn, plainText } from '../project/module-calls.ts';
import type { Document } from './document.ts';
import { descend, membersOfValue, readable } from './members.ts';
import { argument as argumentShape, type ArgumentShape } from './shape.ts';
import { inputOf, resourceShape, type Header } from './shapes-at.ts';
import { functionNames, signatureOf } from './signatures.ts';
import type { Suggestion } from './suggestion.ts';

interface Place {
  readonly context: TypingContext;
  readonly blocks: readonly Header[];
  /** The argument whose value is being typed. */
  readonly argument: ArgumentShape | undefined;
}

const BUILT_IN = ['path.module', 'path.root', 'path.cwd', 'terraform.workspace'];
const KEY = /\[[^[\]]*\]/g;

/** `reference` is what stands before the cursor. `typed` is the end of it, which a suggestion replaces. */
export async function valueSuggestions(
  document: Document,
  place: Place,
  reference: string,
): Promise<{ typed: string; suggestions: Suggestion[] }> {
  const dot = reference.lastIndexOf('.');
  const members = dot < 0 ? new Map<never, never>() : await membersAfter(document, place, reference.slice(0, dot));
  if (members.size > 0) {
    const suggestions = [...members]
      .filter(([label]) => isIdentifier(label))
      .map(([label, argument]): Suggestion => ({ label, kind: 'member', about: argument, argument }));
    return { typed: reference.slice(dot + 1), suggestions };
  }
  const { argument, context, blocks } = place;
  const word = (label: string): Suggestion => ({ label, kind: 'keyword' });
  const choices = argument?.choices ?? (argument?.type.kind === 'bool' ? ['true', 'false'] : []);
  const [name] = context.path;
  if (argument?.choices || document.file.kind === 'variables' || document.file.kind === 'settings')
    return { typed: reference, suggestions: choices.map(word) };
  if (name === 'ignore_changes') {
    const shape = blocks[0] && resourceShape(document, blocks[0]);
    return { typed: reference, suggestions: [...(shape ? readable(shape).keys() : [])].map(word) };
  }
  const declared = declaredNames(document, place);
  const isProvider =
    blocks.length === 1 && blocks[0]!.type !== 'locals' && (name === 'provider' || name === 'providers');
  const references = [...declared]
    .filter(([id]) => isProvider === id.startsWith('provider.'))
    .map(([id, declarations]): Suggestion => {
      const about = id.startsWith('var.') ? inputOf(declarations) : undefined;
      return { label: id.replace(/^provider\./, ''), kind: 'reference', about, argument: about };
    });
  if (isProvider) return { typed: reference, suggestions: references };
  const functions = functionNames(document).map((label): Suggestion => {
    const signature = signatureOf(document, label);
    return { label, kind: 'function', snippet: `${label}($0)`, signature, about: signature };
  });
  const inReach = namesInReach(document, place).map((label): Suggestion => ({ label, kind: 'reference' }));
  const all = [...choices.map(word), ...inReach, ...references, ...functions];
  // After a dot, only what goes on from there makes sense.
  return { typed: reference, suggestions: all.filter(({ label }) => label.startsWith(reference.slice(0, dot + 1))) };
}

function declaredNames(
  { file, outlines, owner }: Document,
  { blocks }: Place,
): ReadonlyMap<string, readonly Declaration[]> {
  if (file.kind?.startsWith('policy')) {
    const own = [...declarationsIn(file), ...(blocks[0]?.body ? localsIn(blocks[0].body) : [])];
    return new Map(own.filter(({ id }) => /^(local|input)\./.test(id)).map((one) => [one.id, [one]]));
  }
  return new Map([...outlines.of(owner)].filter(([id]) => file.kind === 'test' || !/^(output|check)\./.test(id)));
}

function namesInReach({ file }: Document, { context, blocks }: Place): string[] {
  if (file.kind?.startsWith('policy')) return [...context.loopNames, 'attrs', 'prior_attrs', 'meta'];
  const has = (name: string): boolean => blocks[0]?.type !== 'locals' && blocks[0]?.body?.attributes.has(name) === true;
  const iterators = blocks
    .filter(({ type }) => type === 'dynamic')
    .map(({ labels, body }) => {
      const chosen = body?.attributes.get('iterator')?.expression;
      return (chosen && asKeyword(chosen)) ?? labels[0];
    });
  return [
    ...context.loopNames,
    ...[...iterators, ...(has('for_each') ? ['each'] : [])].flatMap((name) => [`${name}.key`, `${name}.value`]),
    ...(has('count') ? ['count.index'] : []),
    ...(hasSelf(blocks) ? ['self'] : []),
    ...blocksIn(file.body, 'run name').map(({ labels }) => `run.${labels[0]}`),
    ...BUILT_IN,
  ];
}

function hasSelf(blocks: readonly Header[]): boolean {
  return blocks.some(({ type }) => ['provisioner', 'connection', 'postcondition'].includes(type));
}

/** Schemas and declarations are asked first, since they need no evaluation. */
async function membersAfter(
  document: Document,
  { blocks }: Place,
  reference: string,
): Promise<ReadonlyMap<string, ArgumentShape>> {
  const { file, outlines, owner } = document;
  const names = reference
    .replace(KEY, '')
    .split('.')
    .filter((name) => name !== '*');
  const length = names[0] === 'self' ? 1 : ['data', 'ephemeral'].includes(names[0]!) ? 3 : 2;
  const [id, rest] = [names.slice(0, length).join('.'), names.slice(length)];
  if (names.length < length) return new Map();
  const declarations = outlines.of(owner).get(id);
  const run = blocksIn(file.body, 'run name').find(({ labels }) => id === `run.${labels[0]}`);
  const callee = run
    ? moduleOfRun(run, owner)
    : names[0] === 'module'
      ? outlines.call(owner, names[1]!).folder
      : undefined;
  if (callee && rest.length === 0) return outputsOf(document, callee);

  const block = id === 'self' && hasSelf(blocks) ? blocks[0] : (declarations?.[0]?.block as NativeBlock | undefined);
  const input = declarations && id.startsWith('var.') ? inputOf(declarations) : undefined;
  const isTyped = input && !input.type.open && input.type.kind !== 'map';
  const start = isTyped
    ? descend({ attributes: new Map([[id, input]]), blocks: new Map() }, [id])
    : block &&
      resourceShape(document, { ...block, body: block.body && 'attributes' in block.body ? block.body : undefined });
  const shape = descend(start, rest);
  return shape ? readable(shape) : membersOfValue(document, reference, blocks[0]?.body && (blocks[0] as NativeBlock));
}

function outputsOf({ outlines }: Document, folder: string): Map<string, ArgumentShape> {
  const outputs = [...outlines.of(folder)].filter(([id]) => id.startsWith('output.'));
  return new Map(
    outputs.map(([id, [first]]) => [
      id.slice('output.'.length),
      argumentShape({ description: plainText(argumentOf(first!.block!.body, 'description')) }),
    ]),
  );
}

import { join } from 'node:path';
import type { Range } from '../../../base/index.ts';
import { isIdentifier, typingContext, type NativeBlock, type TypingContext } from '../../../language/hcl/index.ts';
import { isFolder, namesIn } from '../../../system/files/index.ts';
import { topLevelBefore } from '../project/parsed-file.ts';
import { labelSuggestions, withRequired } from './complete-labels.ts';
import { valueSuggestions } from './complete-values.ts';
import { seenFrom, type Document } from './document.ts';
import { descend } from './members.ts';
import { DYNAMIC_BLOCK, REQUIRED_PROVIDER } from './module-shapes.ts';
import type { ArgumentShape, Shape } from './shape.ts';
import { shapeAt, type Header } from './shapes-at.ts';
import { emptyOf, namesWritten, type Suggestion } from './suggestion.ts';

/** More would only slow the editor. It asks again after the next key. */
const MOST_SUGGESTIONS = 200;
const LONGEST_WORD = 300;
const NAME = /[\p{ID_Continue}-]*$/u;
/** Names with dots, keys and `::` between them. */
const REFERENCE = /(?:[\p{ID_Start}_](?:[\p{ID_Continue}.-]|::|\[[^[\]\n]*\])*)?$/u;

export interface Completion {
  /** What a suggestion replaces. */
  readonly range: Range;
  readonly suggestions: readonly Suggestion[];
  readonly isPartial: boolean;
}

/** `prefills` makes a resource type bring its required arguments along. */
export async function completionAt(whole: Document, offset: number, prefills: boolean): Promise<Completion> {
  const { file } = whole;
  const { text } = file.source;
  const before = text.slice(Math.max(0, offset - LONGEST_WORD), offset);
  const name = NAME.exec(before)![0];
  const context = typingContext(text, topLevelBefore(file, offset), offset - name.length);
  const blocks = parsedBlocks(whole, context);
  const document = seenFrom(whole, blocks[0]?.body && (blocks[0] as NativeBlock));
  const shape = await shapeAt(document, blocks);
  const rest = text.slice(offset, file.source.lineStart(file.source.lineAt(offset) + 1));
  const offer = (typed: string, all: readonly Suggestion[], end = offset): Completion => {
    const suggestions = matching(all, typed).slice(0, MOST_SUGGESTIONS);
    return {
      range: file.source.range(offset - typed.length, end),
      suggestions,
      isPartial: suggestions.length < all.length,
    };
  };

  if (context.place === 'name') {
    const written = namesWritten(blocks.length > 0 ? blocks.at(-1)!.body : file.native);
    written.delete(name);
    return offer(name, shape ? itemSuggestions(shape, written, rest, blocks.length > 0) : []);
  }
  if (context.place === 'label') {
    const labels = labelSuggestions(document, context, shape);
    const isOpen = prefills && context.isQuoted && blocks.length === 0 && /^"?\s*$/.test(rest);
    if (!isOpen) return offer(name, labels);
    const short = offer(name, labels, offset + rest.trimEnd().length);
    return { ...short, suggestions: short.suggestions.map((one) => withRequired(document, context.header[0]!, one)) };
  }
  if (context.place === 'text') {
    const isSource = context.isQuoted && blocks.at(-1)?.type === 'module' && context.path.join() === 'source';
    return offer(name, isSource ? folderSuggestions(whole.owner, /"(\.\.?\/[^"]*)$/.exec(before)?.[1], name) : []);
  }
  const inProviders = blocks.at(-1)?.type === 'required_providers';
  if (context.place === 'key') {
    const object = inProviders
      ? REQUIRED_PROVIDER
      : (descend(shape, context.path) ?? descend(shape, context.path.slice(0, -1)));
    if (object && object !== shape)
      return offer(name, itemSuggestions({ ...object, blocks: new Map() }, new Set(), rest, false));
  }
  const reference = REFERENCE.exec(before)![0];
  const argument = descend(shape, context.path.slice(0, -1))?.attributes.get(context.path.at(-1) ?? '');
  const { typed, suggestions } = await valueSuggestions(document, { context, blocks, argument }, reference);
  return offer(typed, suggestions);
}

/** With their bodies, where the parser has made something of them. */
function parsedBlocks({ file }: Document, { blocks }: TypingContext): Header[] {
  let body = file.native;
  return blocks.map((open) => {
    const parsed = body?.blocks.find(({ range }) => range.start === open.start);
    body = parsed?.body;
    return parsed ?? open;
  });
}

/** Those that start with what is typed come first, then those that have its letters in order. */
function matching(all: readonly Suggestion[], typed: string): Suggestion[] {
  const hasLetters = (label: string): boolean => {
    let at = 0;
    return Array.from(typed.toLowerCase()).every((letter) => (at = label.toLowerCase().indexOf(letter, at) + 1) > 0);
  };
  return [
    ...all.filter(({ label }) => label.startsWith(typed)),
    ...all.filter(({ label }) => !label.startsWith(typed) && hasLetters(label)),
  ];
}

function itemSuggestions(shape: Shape, written: ReadonlySet<string>, rest: string, isNested: boolean): Suggestion[] {
  const isAlone = /^[\s}]*$/.test(rest);
  const isSettable = ([name, { required, optional }]: [string, ArgumentShape]): boolean =>
    (required || optional) && !written.has(name) && isIdentifier(name);
  const attributes = [...shape.attributes]
    .filter(isSettable)
    .sort(([, a], [, b]) => Number(b.required) - Number(a.required))
    .map(([label, argument]): Suggestion => {
      const snippet = `${label} = ${(argument.choices ? undefined : emptyOf(argument.type, '$0')) ?? '$0'}`;
      return { label, kind: 'argument', about: argument, argument, snippet: isAlone ? snippet : undefined };
    });
  const blocks = [...shape.blocks]
    .filter(([name, { maxItems, nesting }]) => !written.has(name) || (maxItems !== 1 && nesting !== 'single'))
    .map(
      ([type, { block, nesting }]) =>
        [type, { ...block, labels: block.labels ?? (nesting === 'map' ? ['key'] : []) }] as const,
    );
  const canRepeat =
    isNested && [...shape.blocks.values()].some(({ block }) => !block.labels) && !shape.blocks.has('content');
  const dynamic = canRepeat ? [['dynamic', { ...DYNAMIC_BLOCK, labels: ['type'] }] as const] : [];
  const nested = [...blocks, ...dynamic].map(([label, block]): Suggestion => {
    const snippet = `${[label, ...block.labels.map((_, at) => `"$${at + 1}"`)].join(' ')} {\n  $0\n}`;
    return { label, kind: 'block', about: block, snippet: isAlone ? snippet : undefined };
  });
  return [...attributes, ...nested];
}

function folderSuggestions(owner: string, path: string | undefined, typed: string): Suggestion[] {
  if (path === undefined) return [];
  const folder = join(owner, path.slice(0, path.length - typed.length));
  const names = namesIn(folder).filter((name) => !name.startsWith('.') && isFolder(join(folder, name)));
  return names.map((label) => ({ label, kind: 'folder' }));
}

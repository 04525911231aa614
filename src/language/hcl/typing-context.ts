// Where a place stands in half-typed text. It goes by the tokens before the place, since a parser gives up on such text.
import { scanCode } from './scanner.ts';
import * as T from './token.ts';

export interface OpenBlock {
  readonly type: string;
  readonly labels: readonly string[];
  /** Where its type is written. */
  readonly start: number;
}

export interface TypingContext {
  /** Outermost first. */
  readonly blocks: readonly OpenBlock[];
  /** `name` starts an argument or a block, `key` an item of an object, and `text` is a comment or inside a string. */
  readonly place: 'name' | 'label' | 'key' | 'value' | 'text';
  readonly isQuoted: boolean;
  /** For a label: the type, and the labels before it. */
  readonly header: readonly string[];
  /** Inside a value: the argument's name, then the key in each object around the place. */
  readonly path: readonly string[];
  readonly call: { readonly name: string; readonly argument: number } | undefined;
  /** What the `for` expressions around it declare. */
  readonly loopNames: readonly string[];
}

interface Frame {
  readonly kind: 'body' | 'object' | 'brackets' | 'text';
  readonly block?: OpenBlock;
  readonly call?: string | undefined;
  readonly isLabel?: boolean;
  /** The names and labels of the item so far, and where the first is. */
  words: string[];
  start: number;
  isInValue: boolean;
  commas: number;
  readonly loopNames: string[];
}

const CALLED = /[\p{ID_Continue}:-]+$/u;
const LONGEST_NAME = 200;

/** `from` is a place at the top level, and `to` the start of the word being typed. */
export function typingContext(text: string, from: number, to: number): TypingContext {
  const tokens = scanCode(text.slice(from, to));
  const frames = [frameOf('body')];
  for (let at = 0; at < tokens.count - 1; at++) follow(frames, tokens, at, from);
  const top = frames.at(-1)!;
  const body = frames.findLastIndex(({ kind }) => kind === 'body');
  const called = frames.slice(body).findLast(({ call }) => call);
  const last = tokens.count - 2;
  const isInComment = tokens.kinds[last] === T.COMMENT && !/^\/\*.*\*\/$/s.test(tokens.textOf(last));
  return {
    blocks: frames.flatMap(({ block }) => block ?? []),
    place: isInComment ? 'text' : placeIn(top),
    isQuoted: top.kind === 'text' && !isInComment,
    header: frames[body]!.words,
    path: frames.slice(body).flatMap(({ isInValue, words }) => (isInValue ? (words[0] ?? '') : [])),
    call: called && { name: called.call!, argument: called.commas },
    loopNames: frames.flatMap(({ loopNames }) => loopNames),
  };
}

function frameOf(kind: Frame['kind'], more: Partial<Frame> = {}): Frame {
  return { kind, words: [], start: 0, isInValue: false, commas: 0, loopNames: [], ...more };
}

function placeIn({ kind, isLabel, isInValue, words, loopNames }: Frame): TypingContext['place'] {
  if (kind === 'text') return isLabel ? 'label' : 'text';
  if (kind === 'brackets' || isInValue || loopNames.length > 0) return 'value';
  if (kind === 'object') return words.length > 0 ? 'value' : 'key';
  return words.length > 0 ? 'label' : 'name';
}

function follow(frames: Frame[], tokens: T.Tokens, at: number, offset: number): void {
  const top = frames.at(-1)!;
  const isHeader = top.kind === 'body' && !top.isInValue;
  const endItem = (frame: Frame): void => void Object.assign(frame, { words: [], isInValue: false });
  switch (tokens.kinds[at]) {
    case T.NAME:
      if (tokens.textOf(at) === 'for' && top.kind !== 'body') top.loopNames.push(...loopNamesAfter(tokens, at));
      if (top.words.length === 0) top.start = offset + tokens.starts[at]!;
      top.words.push(tokens.textOf(at));
      break;
    case T.QUOTED_TEXT:
      frames.at(-2)!.words.push(tokens.textOf(at));
      break;
    case T.ASSIGN:
    case T.COLON:
      if (top.kind !== 'brackets') top.isInValue = true;
      break;
    case T.COMMA:
      top.commas++;
      if (top.kind === 'object') endItem(top);
      break;
    case T.NEWLINE:
    case T.LINE_COMMENT:
      endItem(top);
      break;
    case T.OPEN_BRACE: {
      const [type = '', ...labels] = top.words;
      frames.push(isHeader ? frameOf('body', { block: { type, labels, start: top.start } }) : frameOf('object'));
      break;
    }
    case T.OPEN_PAREN: {
      const start = tokens.starts[at]!;
      const call = CALLED.exec(tokens.text.slice(Math.max(0, start - LONGEST_NAME), start))?.[0];
      frames.push(frameOf('brackets', { call: call?.replace(/^[:-]+/, '') }));
      break;
    }
    case T.OPEN_BRACKET:
    case T.OPEN_INTERPOLATION:
    case T.OPEN_DIRECTIVE:
      frames.push(frameOf('brackets'));
      break;
    case T.OPEN_QUOTE:
    case T.OPEN_HEREDOC:
      frames.push(frameOf('text', { isLabel: isHeader && top.words.length > 0 }));
      break;
    case T.CLOSE_BRACE:
    case T.CLOSE_PAREN:
    case T.CLOSE_BRACKET:
    case T.CLOSE_SEQUENCE:
    case T.CLOSE_QUOTE:
    case T.CLOSE_HEREDOC:
      if (frames.length > 1 && (top.kind !== 'body' || tokens.kinds[at] === T.CLOSE_BRACE)) frames.pop();
      break;
    default:
  }
}

function loopNamesAfter(tokens: T.Tokens, at: number): string[] {
  const places = tokens.kinds[at + 2] === T.COMMA ? [at + 1, at + 3] : [at + 1];
  return places.filter((place) => tokens.kinds[place] === T.NAME).map((place) => tokens.textOf(place));
}

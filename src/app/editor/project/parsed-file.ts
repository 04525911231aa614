import { Diagnostics, type Diagnostic, type Range, type SourceFile } from '../../../base/index.ts';
import { NativeBody, parseFile, parseJsonFile, parseParts, type Body } from '../../../language/hcl/index.ts';
import { isJson, kindOf, type FileKind } from './file-kinds.ts';

export interface ParsedFile {
  /** Absolute. It is also the name of `source`. */
  readonly path: string;
  readonly kind: FileKind | undefined;
  readonly source: SourceFile;
  /** After a syntax error it still has every top-level block. */
  readonly body: Body;
  /** The same, unless the file is JSON. */
  readonly native: NativeBody | undefined;
  readonly syntaxErrors: readonly Diagnostic[];
  /** Where the body may lack something that the text has. */
  readonly broken: readonly Range[];
}

const BLOCK_START = /^[a-z_]+(?:(?:[ \t]+"[^"\n]*")+[ \t]*\{|[ \t]*\{[ \t]*\r?$)/gm;
const ASSIGNMENT_START = /^[\w-]+[ \t]*=/gm;

export function parse(source: SourceFile): ParsedFile {
  const path = source.name;
  const kind = kindOf(path);
  const sink = new Diagnostics();
  const whole = (isJson(path) ? parseJsonFile : parseFile)(source, sink);
  const { body, broken } = !sink.hasErrors
    ? { body: whole, broken: [] }
    : isJson(path)
      ? { body: whole, broken: [source.range(0, source.text.length)] }
      : parseParts(source, itemStarts(source.text, kind));
  const native = body instanceof NativeBody ? body : undefined;
  return { path, kind, source, body, native, syntaxErrors: sink.list, broken };
}

/** Where top-level items seem to start. It is a guess from the layout, for text that does not parse. */
function itemStarts(text: string, kind: FileKind | undefined): number[] {
  return Array.from(text.matchAll(kind === 'variables' ? ASSIGNMENT_START : BLOCK_START), ({ index }) => index);
}

/** A place at the top level, at or before an offset. */
export function topLevelBefore({ native, broken }: ParsedFile, offset: number): number {
  const starts = [...broken, ...(native?.blocks.map(({ range }) => range) ?? [])].map(({ start }) => start);
  return starts.reduce((best, start) => (start <= offset && start > best ? start : best), 0);
}

export function covers({ start, end }: Range, offset: number): boolean {
  return start <= offset && offset <= end;
}

/** Whether a name stands in a text as a whole word. */
export function mentions(text: string, name: string): boolean {
  const literal = name.replace(/[^\p{ID_Continue}-]/gu, (unit) => `\\u{${unit.codePointAt(0)!.toString(16)}}`);
  return text.includes(name) && new RegExp(`(?<![\\p{ID_Continue}-])${literal}(?![\\p{ID_Continue}-])`, 'u').test(text);
}

// The protocol's URIs and positions, to and from paths and offsets.
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type * as lsp from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { entryOf, type Range, type SourceFile } from '../base/index.ts';
import { isWithin, realPath } from '../system/files/index.ts';

const documents = new WeakMap<SourceFile, TextDocument>();

/** The protocol counts UTF-16 units as offsets do, but it also ends a line at a lone carriage return. */
function linesOf(file: SourceFile): TextDocument {
  return entryOf(documents, file, () => TextDocument.create(file.name, '', 0, file.text));
}

export function offsetOf(file: SourceFile, position: lsp.Position): number {
  return linesOf(file).offsetAt(position);
}

export function positionOf(file: SourceFile, offset: number): lsp.Position {
  return linesOf(file).positionAt(offset);
}

export function rangeOf({ file, start, end }: Range): lsp.Range {
  return { start: positionOf(file, start), end: positionOf(file, Math.max(start, end)) };
}

/** Paths have their links resolved. The editor gets each back as it spells it, or it would open the file twice. */
export class Uris {
  readonly #open = new Map<string, string>();
  /** The editor's name for a folder, by the real one. */
  readonly #aliases = new Map<string, string>();

  folder(uri: string): string | undefined {
    if (!uri.startsWith('file:')) return undefined;
    const given = fileURLToPath(uri);
    const real = realPath(given);
    if (real !== given) this.#aliases.set(real, given);
    return real;
  }

  /** Undefined for a document that is no file, such as one side of a diff. */
  path(uri: string): string | undefined {
    if (!uri.startsWith('file:')) return undefined;
    const given = fileURLToPath(uri);
    return join(realPath(dirname(given)), basename(given));
  }

  opened(path: string, uri: string): void {
    this.#open.set(path, uri);
  }

  uri(path: string): string {
    const alias = [...this.#aliases].find(([real]) => isWithin(real, path));
    return this.#open.get(path) ?? pathToFileURL(alias ? join(alias[1], relative(alias[0], path)) : path).href;
  }

  location(range: Range): lsp.Location {
    return { uri: this.uri(range.file.name), range: rangeOf(range) };
  }
}

import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { compareText, Failure, SourceFile } from '../../../base/index.ts';
import { ifPresent, namesIn, readSource } from '../../../system/files/index.ts';
import { kindOf } from './file-kinds.ts';
import { parse, type ParsedFile } from './parsed-file.ts';

const MOST_BYTES = 16 * 2 ** 20;

interface Draft {
  readonly source: SourceFile;
  readonly stamp: string;
  parsed?: ParsedFile;
}

/** An editor may send a file's byte order mark as text. A space keeps every position as that editor counts it. */
export function draftText(text: string): string {
  return text.replace(/^\ufeff/, ' ');
}

/** The open documents, laid over the disk. Every path is absolute, and has no link among its folders. */
export class Files {
  /** Goes up whenever a document is opened, changed or closed. */
  version = 0;
  readonly #drafts = new Map<string, Draft>();
  /** A tree is large, so it stays only while something uses it. */
  readonly #saved = new Map<string, { stamp: string; parsed: WeakRef<ParsedFile> }>();

  edit(path: string, text: string): void {
    this.#drafts.set(path, { source: new SourceFile(path, draftText(text)), stamp: `draft ${++this.version}` });
  }

  close(path: string): void {
    this.#drafts.delete(path);
    this.version++;
  }

  get open(): string[] {
    return [...this.#drafts.keys()];
  }

  namesIn(folder: string): string[] {
    const unsaved = this.open.filter((path) => dirname(path) === folder).map((path) => basename(path));
    return [...new Set([...namesIn(folder), ...unsaved])].sort(compareText);
  }

  /** The paths of the files that make up a module, whichever tool reads them. */
  moduleFiles(folder: string): string[] {
    const paths = this.namesIn(folder).map((name) => join(folder, name));
    return paths.filter((path) => kindOf(path) === 'module' || kindOf(path) === 'query');
  }

  /** The module that a file belongs to: the nearest folder that is one. */
  ownerOf(path: string, isInReach: (folder: string) => boolean): string {
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      if (this.moduleFiles(folder).length > 0) return folder;
      if (folder === dirname(folder) || !isInReach(dirname(folder))) return dirname(path);
    }
  }

  /** Changes with the text. Undefined unless there is a regular file: a link to a pipe would stall the server. */
  stampOf(path: string): string | undefined {
    const draft = this.#drafts.get(path);
    if (draft) return draft.stamp;
    const stats = ifPresent(() => statSync(path));
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
  }

  source(path: string): SourceFile | undefined {
    const draft = this.#drafts.get(path);
    if (draft || !this.stampOf(path)) return draft?.source;
    if (statSync(path).size > MOST_BYTES)
      throw new Failure('Failed to read file', `${path} is over 16 MiB, which is too large for the language server.`);
    return readSource(path);
  }

  parsed(path: string): ParsedFile | undefined {
    const draft = this.#drafts.get(path);
    if (draft) return (draft.parsed ??= parse(draft.source));
    const [stamp, known] = [this.stampOf(path), this.#saved.get(path)];
    const kept = known?.stamp === stamp ? known?.parsed.deref() : undefined;
    const source = kept || !stamp ? undefined : this.source(path);
    if (!source) return kept;
    const parsed = parse(source);
    this.#saved.set(path, { stamp: stamp!, parsed: new WeakRef(parsed) });
    return parsed;
  }
}

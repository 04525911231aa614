import { readdirSync, type Dirent } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, entryOf, Failure } from '../../../base/index.ts';
import { kindOf, standsAlone } from './file-kinds.ts';
import type { Files } from './files.ts';
import { localFolder, sourcesIn } from './module-calls.ts';

const NEVER_ENTERED = new Set(['.git', '.terraform', '.terragrunt-cache', 'node_modules', '.venv']);
export const MOST_ENTRIES = 300_000;
const TURN_MS = 10;

/** Which files there are, and which module calls which. It keeps no text. */
export interface Survey {
  /** By the folder of their module: its own files, its tests and its variable files. */
  readonly owned: ReadonlyMap<string, readonly string[]>;
  /** Every other file. */
  readonly others: readonly string[];
  readonly links: readonly string[];
  /** By the folder that is called: the modules that call it. */
  readonly callers: ReadonlyMap<string, ReadonlySet<string>>;
  /** Likewise, the modules whose tests run it. */
  readonly testers: ReadonlyMap<string, ReadonlySet<string>>;
  /** The modules that have a call with a computed source. */
  readonly uncertain: ReadonlySet<string>;
  /** What could not be read, and where the search gave up. */
  readonly gaps: readonly string[];
}

/** Takes surveys. It reads a file again only when that has changed, and lets requests through while it works. */
export class Surveyor {
  readonly #files: Files;
  readonly #sources = new Map<string, { stamp: string | undefined; sources: (string | undefined)[] }>();
  #turnStart = 0;

  constructor(files: Files) {
    this.#files = files;
  }

  async take(tops: readonly string[], isSkipped: (folder: string) => boolean): Promise<Survey> {
    const { paths, links, gaps } = await this.#list(tops, isSkipped);
    const modules = new Set(paths.filter((path) => kindOf(path) === 'module').map((path) => dirname(path)));
    const nearest = (folder: string): string | undefined =>
      modules.has(folder) ? folder : folder === dirname(folder) ? undefined : nearest(dirname(folder));
    const owned = new Map<string, string[]>();
    const [callers, testers] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
    const [others, uncertain] = [[] as string[], new Set<string>()];
    for (const path of paths) {
      const kind = kindOf(path);
      const owner = kind && !standsAlone(kind) ? nearest(dirname(path)) : undefined;
      (owner ? entryOf(owned, owner, () => []) : others).push(path);
      if (!owner || (kind !== 'module' && kind !== 'test')) continue;
      for (const source of noting(gaps, path, () => this.#sourcesOf(path))) {
        const callee = localFolder(owner, source);
        if (callee) entryOf(kind === 'test' ? testers : callers, callee, () => new Set<string>()).add(owner);
        if (source === undefined) uncertain.add(owner);
      }
      await this.#breathe();
    }
    return { owned, others, links, callers, testers, uncertain, gaps };
  }

  /** The nearest module with a `.terraform` folder that calls a folder, at any depth. It reads far less than a survey. */
  async installedCaller(
    folder: string,
    tops: readonly string[],
    isSkipped: (folder: string) => boolean,
  ): Promise<string | undefined> {
    const open = new Set(this.#files.open.map((path) => dirname(path)));
    const distance = (root: string): number => relative(folder, root).split(sep).length;
    const { installed } = await this.#list(tops, isSkipped);
    installed.sort((a, b) => Number(open.has(b)) - Number(open.has(a)) || distance(a) - distance(b));
    const seen = new Set<string>();
    for (const root of installed) {
      const callers = [root];
      for (const caller of callers) {
        if (caller === folder) return root;
        if (seen.has(caller)) continue;
        seen.add(caller);
        for (const path of noting([], caller, () => this.#files.moduleFiles(caller)))
          for (const source of noting([], path, () => this.#sourcesOf(path)))
            callers.push(...[localFolder(caller, source) ?? []].flat());
        await this.#breathe();
      }
    }
    return undefined;
  }

  async #list(tops: readonly string[], isSkipped: (folder: string) => boolean) {
    const paths = new Set<string>();
    const [links, gaps, installed]: [string[], string[], string[]] = [[], [], []];
    const folders = [...tops];
    for (const folder of folders) {
      if (paths.size + folders.length > MOST_ENTRIES) {
        gaps.push(folder);
        break;
      }
      for (const entry of noting<Dirent>(gaps, folder, () => readdirSync(folder, { withFileTypes: true }))) {
        const path = join(folder, entry.name);
        if (entry.name === '.terraform') installed.push(folder);
        if (entry.isSymbolicLink()) links.push(path);
        if (!entry.isDirectory()) paths.add(path);
        else if (!NEVER_ENTERED.has(entry.name) && !isSkipped(path)) folders.push(path);
      }
      await this.#breathe();
    }
    const entered = new Set(folders);
    for (const path of this.#files.open) if (entered.has(dirname(path))) paths.add(path);
    return { paths: [...paths], links, gaps, installed };
  }

  #sourcesOf(path: string): (string | undefined)[] {
    const [stamp, known] = [this.#files.stampOf(path), this.#sources.get(path)];
    if (known && known.stamp === stamp) return known.sources;
    const text = this.#files.source(path)?.text ?? '';
    const file = /(?<![.\w])module(?![.\w])/.test(text) && text.includes('source') && this.#files.parsed(path);
    // A slice of a text would keep all of it alive.
    const sources = file ? structuredClone(sourcesIn(file)) : [];
    this.#sources.set(path, { stamp, sources });
    return sources;
  }

  async #breathe(): Promise<void> {
    if (performance.now() - this.#turnStart < TURN_MS) return;
    await nextTurn();
    this.#turnStart = performance.now();
  }
}

function noting<T>(gaps: string[], path: string, read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === undefined && !(error instanceof Failure)) throw error;
    if (codeOf(error) !== 'ENOENT') gaps.push(path);
    return [];
  }
}

/** A module, and all that call it at any depth, nearest first. */
export function withCallers({ callers }: Survey, folder: string): string[] {
  const found = new Set([folder]);
  for (const one of found) for (const caller of callers.get(one) ?? []) found.add(caller);
  return [...found];
}

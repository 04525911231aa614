import { entryOf, groupBy } from '../../../base/index.ts';
import { isOverride } from '../project/file-kinds.ts';
import type { Files } from '../project/files.ts';
import { argumentOf, localFolder, plainText } from '../project/module-calls.ts';
import type { Snapshot } from '../project/snapshot.ts';
import { declarationsIn, type Declaration } from './declarations.ts';

export interface Call {
  /** Undefined for a module that is neither local nor installed, and when the files disagree on the source. */
  readonly folder: string | undefined;
  readonly isRepeated: boolean;
  /** The files do not say for certain what is called, or how. */
  readonly isUnclear: boolean;
}

/** What each module declares, from its text alone. Make one for each request. */
export class Outlines {
  readonly files: Files;
  readonly #snapshot: Snapshot | undefined;
  readonly #declared = new Map<string, ReadonlyMap<string, Declaration[]>>();
  readonly #calls = new Map<string, Call>();

  /** The snapshot tells where installed modules are. */
  constructor(files: Files, snapshot?: Snapshot) {
    this.files = files;
    this.#snapshot = snapshot;
  }

  /** Overrides and `.tofu` twins give one name several declarations. */
  of(folder: string): ReadonlyMap<string, readonly Declaration[]> {
    return entryOf(this.#declared, folder, () => {
      const files = this.files.moduleFiles(folder).flatMap((path) => this.files.parsed(path) ?? []);
      return groupBy(files.flatMap(declarationsIn), ({ id }) => id);
    });
  }

  call(folder: string, name: string): Call {
    return entryOf(this.#calls, `${folder}\0${name}`, () => {
      const blocks = (this.of(folder).get(`module.${name}`) ?? []).map(({ block }) => block!);
      const sources = new Set(blocks.flatMap(({ body }) => argumentOf(body, 'source') ?? []).map(plainText));
      // An override that says nothing of it leaves it as it is.
      const repeated = blocks.flatMap(({ body, range }) =>
        (argumentOf(body, 'count') ?? argumentOf(body, 'for_each')) ? true : isOverride(range.file.name) ? [] : false,
      );
      const loaded = this.#snapshot?.configAt(folder)?.children.get(name);
      const local = sources.size === 1 ? localFolder(folder, [...sources][0]) : undefined;
      const isRepeated = repeated.includes(true);
      const isUnclear = sources.size > 1 || sources.has(undefined) || (isRepeated && repeated.includes(false));
      return { folder: local ?? (loaded && this.#snapshot!.folderOf(loaded)), isRepeated, isUnclear };
    });
  }
}

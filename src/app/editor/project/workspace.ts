import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { LOCK_FILE } from '../../../adapters/install/index.ts';
import { entryOf } from '../../../base/index.ts';
import { isWithin, realPath } from '../../../system/files/index.ts';
import { Repository } from '../../root/repository.ts';
import type { Session } from '../../session.ts';
import { kindOf } from './file-kinds.ts';
import { Files } from './files.ts';
import { blocksIn } from './module-calls.ts';
import { Plugins } from './plugins.ts';
import { takeSnapshot, type Snapshot, type SnapshotHost } from './snapshot.ts';
import { Surveyor, withCallers, type Survey } from './survey.ts';

/** Few, so that memory does not grow with the number of root modules that are open. */
const MOST_SNAPSHOTS = 2;
/** Not every editor reports changes on disk. */
const SNAPSHOT_LIFE_MS = 1000;

export interface WorkspaceOptions {
  readonly ignorePaths: readonly string[];
  readonly ignoreNames: readonly string[];
  /** For modules whose `loam.hcl` has no `lint`. */
  readonly lint: readonly string[] | undefined;
}

/** What an editor has open, and all that is known of it. */
export class Workspace implements SnapshotHost {
  readonly session: Session;
  readonly files = new Files();
  readonly plugins: Plugins;
  folders: readonly string[] = [];
  options: WorkspaceOptions = { ignorePaths: [], ignoreNames: [], lint: undefined };
  readonly #surveyor = new Surveyor(this.files);
  readonly #surveys = new Map<string, Promise<Survey>>();
  readonly #roots = new Map<string, Promise<string>>();
  readonly #snapshots = new Map<string, { version: string; at: number; snapshot: Promise<Snapshot> }>();
  #outsideChanges = 0;

  /** `onNews` is called when a provider has something to add to an earlier check. */
  constructor(session: Session, onNews: () => void) {
    this.session = session;
    this.plugins = new Plugins(session, () => {
      this.#outsideChanges++;
      onNews();
    });
  }

  /** Forgets what may have changed on disk. */
  refresh(): void {
    this.#outsideChanges++;
    this.#surveys.clear();
    this.#roots.clear();
    this.plugins.forgetFailures();
  }

  repositoryOf(folder: string): Repository {
    return new Repository([folder, ...this.folders]);
  }

  ownerOf(path: string): string {
    const kind = kindOf(path);
    if (kind === 'module' || kind === 'query') return dirname(path);
    const repository = this.repositoryOf(dirname(path));
    return this.files.ownerOf(path, (folder) => folder === dirname(dirname(path)) || repository.holds(folder));
  }

  /** Of the repository around a folder, without what the user has asked to skip. */
  survey(folder?: string): Promise<Survey> {
    const tops = this.#topsAround(folder);
    return entryOf(this.#surveys, tops.join('\0'), () => this.#surveyor.take(tops, this.#skipped()));
  }

  /** Of everything there, as it is now. */
  fullSurvey(folder: string): Promise<Survey> {
    return this.#surveyor.take(this.#topsAround(folder), () => false);
  }

  /** The root module through which a file is understood. */
  async rootOf(path: string): Promise<string> {
    const [owner, installed] = [this.ownerOf(path), path.indexOf(`${sep}.terraform${sep}`)];
    if (installed >= 0) return path.slice(0, installed);
    return kindOf(path) === 'module' ? entryOf(this.#roots, owner, () => this.#rootAbove(owner)) : owner;
  }

  snapshot(root: string): Promise<Snapshot> {
    const version = `${this.files.version} ${this.#outsideChanges}`;
    const known = this.#snapshots.get(root);
    const isFresh = known?.version === version && Date.now() - known.at < SNAPSHOT_LIFE_MS;
    const entry = isFresh ? known : { version, at: Date.now(), snapshot: takeSnapshot(this, root, known?.snapshot) };
    this.#snapshots.delete(root);
    this.#snapshots.set(root, entry);
    if (this.#snapshots.size > MOST_SNAPSHOTS) this.#snapshots.delete(this.#snapshots.keys().next().value!);
    return entry.snapshot;
  }

  /** One that holds the file's module: its root's, or else the module's own. */
  async snapshotFor(path: string): Promise<Snapshot> {
    const [owner, snapshot] = [this.ownerOf(path), await this.snapshot(await this.rootOf(path))];
    return snapshot.configAt(owner) ? snapshot : this.snapshot(owner);
  }

  /** Whether it has a state of its own, as far as its files tell. */
  isDeployed(folder: string): boolean {
    return this.#isInitialised(folder) || this.backendOf(folder) !== undefined;
  }

  backendOf(folder: string): string | undefined {
    const files = this.files
      .moduleFiles(folder)
      .filter((path) => /backend|cloud/.test(this.files.source(path)?.text ?? ''));
    const settings = files.flatMap((path) => blocksIn(this.files.parsed(path)!.body, 'terraform'));
    const [block] = settings.flatMap(({ body }) => blocksIn(body, 'backend type', 'cloud'));
    return block && (block.labels[0] ?? block.type);
  }

  async #rootAbove(folder: string): Promise<string> {
    if (this.isDeployed(folder)) return folder;
    const installed = await this.#surveyor.installedCaller(folder, this.#topsAround(folder), this.#skipped());
    if (installed) return installed;
    const survey = await this.survey(folder);
    const above = withCallers(survey, folder).slice(1);
    const open = new Set(this.files.open.map((path) => dirname(path)));
    const ready = above.filter((one) => this.#isInitialised(one));
    const choices = [ready, above.filter((one) => !survey.callers.has(one))].find(({ length }) => length);
    return choices?.find((one) => open.has(one)) ?? choices?.[0] ?? folder;
  }

  #skipped(): (path: string) => boolean {
    const { ignoreNames, ignorePaths } = this.options;
    const ignored = new Set(this.folders.flatMap((top) => ignorePaths.map((path) => resolve(top, path))));
    return (path) => ignored.has(path) || ignoreNames.includes(basename(path));
  }

  #isInitialised(folder: string): boolean {
    return [LOCK_FILE, '.terraform'].some((name) => existsSync(join(folder, name)));
  }

  #topsAround(folder: string | undefined): readonly string[] {
    const { tops } = new Repository(folder ? [folder, ...this.folders] : this.folders);
    const real = tops.filter((top) => realPath(top) === top);
    return folder && !real.some((top) => isWithin(top, folder)) ? [...real, folder] : real;
  }
}

import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Surroundings } from '../../adapters/backend/index.ts';
import {
  type CliConfig,
  HashCache,
  type InstallationMethod,
  LOCK_FILE,
  type LockFile,
  OTHER_BUILDS_FILE,
  PackageStore,
  type RegistryChoice,
  type SharedDownloads,
  cacheFolder,
  formatLockFile,
  formatOtherBuilds,
  impliedMethods,
  loadCliConfig,
  parseLockFile,
  servicesOf,
  withOtherBuilds,
  type Machine,
} from '../../adapters/install/index.ts';
import { Diagnostics, Failure, type SourceFile } from '../../base/index.ts';
import type { FunctionTable } from '../../core/eval/index.ts';
import type { Body } from '../../language/hcl/index.ts';
import { Value } from '../../language/values/index.ts';
import type { Settings } from '../../model/settings/index.ts';
import {
  ifPresent,
  isFolder,
  namesIn,
  readSource,
  readText,
  remove,
  writeAtomically,
} from '../../system/files/index.ts';
import { type Environment, type Services, withVariables } from '../../system/net/index.ts';
import type { Session } from '../session.ts';
import { readSettings } from './settings.ts';

export interface RootOptions {
  /** In order, after the environment and the automatic files. The last for each name wins. */
  readonly variables?: readonly VariableSource[] | undefined;
  /** The variables are given to many root modules, so this one need not declare them all. */
  readonly sharesVariables?: boolean | undefined;
  /** For one root module of a recursive command: the data directory of a single run there, and its environment. */
  readonly unit?: { readonly dataDir: string; readonly environment: string | undefined } | undefined;
  /** Laid over the session's environment. */
  readonly env?: Environment | undefined;
  /** False changes the state without locking it. */
  readonly lock?: boolean | undefined;
  readonly lockTimeoutMs?: number | undefined;
  /** Other files for a local state. */
  readonly stateFiles?: StateFiles | undefined;
  readonly ignoreRemoteVersion?: boolean | undefined;
  readonly registry?: RegistryChoice | undefined;
  /** Replaces the CLI configuration's installation methods. */
  readonly methods?: readonly InstallationMethod[] | undefined;
  /** For one `init` among many: what they have downloaded, and their plugin cache if the user has none. */
  readonly sharedInit?: { readonly downloads: SharedDownloads; readonly cacheDir: string } | undefined;
  /** A changed lock file is held in memory only. */
  readonly keepsLockFile?: boolean | undefined;
  readonly editor?: EditorFiles | undefined;
}

/** The files as an editor has them, saved or not. */
export interface EditorFiles {
  readonly settings: Settings;
  /** In place of those that may read any file. */
  readonly functions: FunctionTable;
  namesIn(folder: string): string[];
  /** The path is from the root module. */
  readonly parsed: (path: string) => { source: SourceFile; body: Body } | undefined;
}

export type StateFiles = NonNullable<Surroundings['stateFlags']>;

/** A value for a root variable as it was typed, as a program gave it, or in a file. */
export type VariableSource =
  | { readonly kind: 'text'; readonly name: string; readonly text: string }
  | { readonly kind: 'value'; readonly name: string; readonly value: Value }
  /** `isStanding` is for a file that `loam.hcl` names for every run. */
  | { readonly kind: 'file'; readonly path: string; readonly isStanding?: boolean };

const ENVIRONMENT_DATA_DIR = /^((?:.*[\\/])?\.terraform)[\\/]environments[\\/]([^\\/]+)[\\/]?$/;

/** A single run can work on an environment by naming its data directory in `TF_DATA_DIR`. */
export function splitDataDir(path: string): { dataDir: string; environment: string | undefined } {
  const [, dataDir = path, environment] = ENVIRONMENT_DATA_DIR.exec(path) ?? [];
  return { dataDir, environment };
}

/** One root module, for the length of one request. Each part is read on first use, and may throw a `Failure` then. */
export class RootModule {
  readonly session: Session;
  readonly options: RootOptions;
  readonly dir: string;
  readonly env: Environment;
  readonly platform: string;
  /** Each diagnostic also goes to the session as it is added. */
  readonly sink: Diagnostics;
  /** `.terraform` or `TF_DATA_DIR`, as the user wrote it. */
  readonly dataDirName: string;
  readonly dataDir: string;
  /** Where journals are, which is one place for all the folder's environments. */
  readonly recordsDir: string;
  readonly environment: string | undefined;
  /** The user's own cache, shared by all projects. */
  readonly cacheDir: string;
  readonly hashes: HashCache;
  readonly store: PackageStore;
  #settings: Settings | undefined;
  #cliConfig: CliConfig | undefined;
  #services: Services | undefined;
  #lock: LockFile | undefined;

  constructor(session: Session, dir: string, options: RootOptions = {}) {
    this.session = session;
    this.options = options;
    this.dir = resolve(session.cwd, dir);
    this.env = withVariables(session.env, options.env);
    this.platform = session.platform;
    this.sink = new Diagnostics((diagnostic) => session.notify({ type: 'diagnostic', diagnostic }));
    this.dataDirName = this.env.TF_DATA_DIR || '.terraform';
    this.dataDir = this.path(this.dataDirName);
    const { dataDir, environment } = options.unit ?? splitDataDir(this.dataDir);
    this.recordsDir = dataDir;
    this.environment = environment;
    this.cacheDir = this.path(cacheFolder(this.machine));
    this.hashes = new HashCache(this.cacheDir);
    this.store = new PackageStore(join(this.dataDir, 'providers'), join(this.dataDir, 'loam', 'archives'), this.hashes);
  }

  /** An absolute path, from one that the user gave. */
  path(...parts: string[]): string {
    return resolve(this.dir, ...parts);
  }

  /** A file in one of the languages, named by its path from here. */
  source(path: string): SourceFile | undefined {
    const { editor } = this.options;
    return editor ? editor.parsed(path)?.source : readSource(this.path(path), path);
  }

  namesIn(folder: string): string[] {
    return this.options.editor?.namesIn(this.path(folder)) ?? namesIn(this.path(folder));
  }

  log(message: string): void {
    this.session.notify({ type: 'log', message });
  }

  notice(message: string): void {
    this.session.notify({ type: 'notice', message });
  }

  /** What adapters may know of their surroundings. */
  get machine(): Machine {
    return { cwd: this.dir, env: this.env, home: this.session.home, platform: this.platform };
  }

  /** From each `loam.hcl` between here and the top of the repository. */
  get settings(): Settings {
    return (this.#settings ??= this.options.editor?.settings ?? readSettings(this.dir, this.sink));
  }

  get cliConfig(): CliConfig {
    // Relative paths in it start from where the command was typed, not from `-chdir`.
    return (this.#cliConfig ??= loadCliConfig({ ...this.machine, cwd: this.session.cwd }, this.sink));
  }

  /** The HTTP client, credentials and service discovery. */
  get services(): Services {
    return (this.#services ??= servicesOf(this.cliConfig, this.machine));
  }

  get methods(): readonly InstallationMethod[] {
    return this.options.methods ?? this.cliConfig.installation?.methods ?? impliedMethods(this.machine);
  }

  get devOverrides(): ReadonlyMap<string, string> {
    return this.cliConfig.installation?.devOverrides ?? new Map();
  }

  get pluginCache(): PackageStore | undefined {
    const root = this.cliConfig.pluginCacheDir ?? this.options.sharedInit?.cacheDir;
    if (root === undefined) return undefined;
    // A store clears whatever is in its way, and here that would be the user's own file or link.
    if (!isFolder(root) && ifPresent(() => lstatSync(root))) {
      throw new Failure(
        'Invalid plugin cache',
        `${root} is not a folder. Check TF_PLUGIN_CACHE_DIR and plugin_cache_dir.`,
      );
    }
    return new PackageStore(root, join(root, '.loam'), this.hashes);
  }

  /** Empty if there is no lock file. */
  get lock(): LockFile {
    return (this.#lock ??= this.withOtherBuilds(parseLockFile(readText(this.path(LOCK_FILE)) ?? '')));
  }

  /** Adds what loam's own file says to entries that were read from a lock file's text. */
  withOtherBuilds(lock: LockFile): LockFile {
    return withOtherBuilds(lock, readText(this.path(OTHER_BUILDS_FILE)) ?? '');
  }

  /** Goes on as if the lock file said this. */
  assumeLock(lock: LockFile): void {
    this.#lock = lock;
  }

  writeLock(lock: LockFile): void {
    if (this.options.keepsLockFile) return this.assumeLock(lock);
    const [path, othersPath] = [this.path(LOCK_FILE), this.path(OTHER_BUILDS_FILE)];
    // First, so that a run that is killed in between leaves no new entry without its checksums.
    const others = formatOtherBuilds(lock, readText(othersPath));
    if (others) writeAtomically(othersPath, others);
    writeAtomically(path, formatLockFile(lock, readText(path)));
    if (!others) remove(othersPath);
    this.#lock = lock;
  }
}

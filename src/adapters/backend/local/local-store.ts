import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, Failure, messageOf, type Summary } from '../../../base/index.ts';
import { realPath } from '../../../system/files/index.ts';
import { LockHeld, parseLockInfo, type LockInfo, type StateStore, type WriteDetails } from '../backend.ts';
import { overwrite, readAll, writeStateCopy } from './durable-files.ts';
import { tryLockFile } from './file-lock.ts';

/** A file keeps no earlier versions, so writing often costs nothing. */
const SNAPSHOT_PAUSE_MS = 500;

export interface LocalPaths {
  readonly cwd: string;
  readonly input: string;
  readonly output: string;
  readonly backup: string | undefined;
  /** The output's folder is this workspace's alone. */
  readonly ownsFolder?: boolean;
}

/**
 * A state file. The peers lock the file itself, so it must be rewritten in place: a rename would slip the lock.
 * A synced copy stands beside it while that happens, and is what the next run reads if this one dies half way.
 */
export class LocalStore implements StateStore {
  readonly location: string;
  readonly backupLocation: string | undefined;
  readonly isLocal = true;
  readonly lockEndsWithProcess = true;
  readonly snapshotPauseMs = SNAPSHOT_PAUSE_MS;
  readonly #input: string;
  readonly #output: string;
  readonly #backup: string | undefined;
  readonly #lockInfo: string;
  readonly #recovery: string;
  readonly #ownsFolder: boolean;
  #lock: { readonly fd: number; readonly id: string; readonly madeFile: boolean } | undefined;
  #hasWritten = false;
  #isDeleted = false;

  constructor({ cwd, input, output, backup, ownsFolder = false }: LocalPaths) {
    this.#ownsFolder = ownsFolder;
    this.location = input;
    this.backupLocation = backup;
    this.#input = resolve(cwd, input);
    this.#output = resolve(cwd, output);
    this.#backup = backup && resolve(cwd, backup);
    const beside = (suffix: string): string =>
      join(dirname(this.#output), `.${basename(this.#output).replace(/^\./, '')}.${suffix}`);
    this.#lockInfo = beside('lock.info');
    this.#recovery = beside('recovery');
  }

  get identity(): string {
    try {
      return realPath(this.#input);
    } catch {
      // Reading a path that cannot be followed says why.
      return this.#input;
    }
  }

  read(): Promise<Uint8Array | undefined> {
    return attempt('Failed to read the state', this.location, () => {
      const fromOutput = this.#input === this.#output || this.#hasWritten;
      const bytes = fromOutput ? this.#current() : readIfThere(this.#input);
      return bytes && !isBlank(bytes) ? bytes : undefined;
    });
  }

  write(bytes: Uint8Array, details?: WriteDetails): Promise<void> {
    return attempt('Failed to write the state', this.#output, () => {
      this.#checkSameFile();
      mkdirSync(dirname(this.#output), { recursive: true });
      const fd = this.#lock?.fd ?? openSync(this.#output, constants.O_RDWR | constants.O_CREAT, 0o666);
      try {
        const mode = fstatSync(fd).mode & 0o777;
        const other = (): Buffer | undefined => (this.#input === this.#output ? undefined : readIfThere(this.#input));
        const previous = this.#hasWritten ? undefined : (this.#current() ?? other());
        if (this.#backup && previous && !isBlank(previous))
          writeStateCopy(this.#backup, details?.backup ?? previous, mode);
        writeStateCopy(this.#recovery, bytes, mode);
        overwrite(fd, bytes);
        rmSync(this.#recovery);
        this.#hasWritten = true;
      } finally {
        if (!this.#lock) closeSync(fd);
      }
    });
  }

  /** The state file goes last, since others can take the lock from then on. A linked folder is left as it is. */
  delete(): Promise<void> {
    return attempt('Failed to delete the workspace', this.location, () => {
      const folder = dirname(this.#output);
      if (!this.#ownsFolder || !lstatSync(folder).isDirectory()) return;
      const others = readdirSync(folder).filter((name) => name !== basename(this.#output));
      for (const name of others) rmSync(join(folder, name), { recursive: true, force: true });
      rmSync(this.#output, { force: true });
      this.#isDeleted = true;
    });
  }

  hasBackup(): boolean {
    return this.#backup !== undefined && (statSync(this.#backup, { throwIfNoEntry: false })?.size ?? 0) > 0;
  }

  lock(info: LockInfo): Promise<string> {
    return attempt('Error acquiring the state lock', this.location, () => {
      mkdirSync(dirname(this.#output), { recursive: true });
      const madeFile = !statSync(this.#output, { throwIfNoEntry: false });
      const fd = openSync(this.#output, constants.O_RDWR | constants.O_CREAT, 0o666);
      // The last holder may have removed an empty file between our opening and our locking it.
      if (!tryLockFile(fd) || !isAt(this.#output, fd)) {
        closeSync(fd);
        throw new LockHeld(parseLockInfo(readIfThere(this.#lockInfo)?.toString()));
      }
      this.#lock = { fd, id: info.ID, madeFile };
      try {
        writeFileSync(this.#lockInfo, JSON.stringify({ ...info, Path: this.location }), { mode: 0o600 });
      } catch {
        // The note only says who holds the lock. On a full disk, the lock itself is what counts.
      }
      this.#finishInterruptedWrite(fd);
      return info.ID;
    });
  }

  checkLock(): Promise<void> {
    return attempt('Failed to write the state', this.#output, () => this.#checkSameFile());
  }

  unlock(id: string): Promise<void> {
    return attempt('Error releasing the state lock', this.location, () => {
      if (this.#lock?.id !== id) {
        throw new Failure(
          'Local state cannot be unlocked by another process',
          'Its lock goes when the process that holds it ends.',
        );
      }
      const { fd, madeFile } = this.#lock;
      if (!this.#isDeleted) {
        rmSync(this.#lockInfo, { force: true });
        if (madeFile && fstatSync(fd).size === 0) rmSync(this.#output, { force: true });
      }
      closeSync(fd);
      this.#lock = undefined;
    });
  }

  /** A checkout or an editor can put another file in its place, and the locked one then has no name. */
  #checkSameFile(): void {
    if (!this.#lock || isAt(this.#output, this.#lock.fd)) return;
    const detail = `Another program replaced or removed ${this.location} during this run. Nothing was written.`;
    throw new Failure('Failed to write the state', detail);
  }

  /** So that Terraform, which knows nothing of the copy, can read the state again. */
  #finishInterruptedWrite(fd: number): void {
    if (!existsSync(this.#recovery)) return;
    const bytes = this.#current();
    if (bytes) overwrite(fd, bytes);
    rmSync(this.#recovery);
  }

  /** The output file's content, or the copy that an interrupted write left if that is the better one. */
  #current(): Buffer | undefined {
    const bytes = this.#lock ? readAll(this.#lock.fd) : readIfThere(this.#output);
    const copy = readIfThere(this.#recovery);
    if (!copy) return bytes?.length ? bytes : undefined;
    const [own, copied] = [bytes && snapshotOf(bytes), snapshotOf(copy)];
    return !own || (copied && own.lineage === copied.lineage && own.serial < copied.serial) ? copy : bytes;
  }
}

/** NTFS numbers its files with more bits than a double holds. */
function isAt(path: string, fd: number): boolean {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino === fstatSync(fd, { bigint: true }).ino;
}

function snapshotOf(bytes: Buffer): { lineage: unknown; serial: number } | undefined {
  try {
    const { lineage, serial } = JSON.parse(bytes.toString()) as { lineage?: unknown; serial?: unknown };
    return { lineage, serial: Number(serial) };
  } catch {
    return undefined;
  }
}

function isBlank(bytes: Uint8Array): boolean {
  return bytes.every((byte) => byte === 0x20 || byte === 0x0a);
}

function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

function attempt<T>(summary: Summary, path: string, work: () => T): Promise<T> {
  try {
    return Promise.resolve(work());
  } catch (cause) {
    return Promise.reject(
      cause instanceof Failure ? cause : new Failure(summary, `${path}: ${messageOf(cause)}`, { cause }),
    );
  }
}

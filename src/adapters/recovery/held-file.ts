import { randomUUID } from 'node:crypto';
import { closeSync, fdatasync, fstatSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../base/index.ts';
import { namesIn, syncFolder, rename } from '../../system/files/index.ts';
import { readAll, tryLockFile, writeAll } from '../backend/index.ts';

/** A private file under the system's lock, which ends with its process. So one that can be locked has no living owner. */
export class HeldFile {
  path: string;
  readonly #fd: number;
  #size: number;

  private constructor(path: string, fd: number) {
    this.path = path;
    this.#fd = fd;
    this.#size = fstatSync(fd).size;
  }

  /** It gets its name only once it is locked and has its first line. Names sort by age. */
  static create(folder: string, kind: string, firstLine: (file: HeldFile) => string): HeldFile {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, `${Date.now()}-${randomUUID().slice(0, 8)}.new`);
    const file = new HeldFile(path, openSync(path, 'wx+', 0o600));
    try {
      tryLockFile(file.#fd);
      file.append(`${firstLine(file)}\n`);
      file.becomes(kind);
      return file;
    } catch (error) {
      file.remove();
      throw error;
    }
  }

  /** The files of a kind whose owners are gone, oldest first. The caller now holds them. */
  static abandoned(folder: string, kind: string): HeldFile[] {
    const names = namesIn(folder).filter((name) => name.endsWith(`.${kind}`));
    return names.sort().flatMap((name) => HeldFile.#adopt(join(folder, name)) ?? []);
  }

  static #adopt(path: string): HeldFile | undefined {
    let fd: number;
    try {
      fd = openSync(path, 'r+');
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
    if (tryLockFile(fd) && fstatSync(fd).nlink > 0) return new HeldFile(path, fd);
    closeSync(fd);
    return undefined;
  }

  /** A copy has another. */
  get identity(): string {
    const { dev, ino, birthtimeMs } = fstatSync(this.#fd);
    return `${dev}:${ino}:${birthtimeMs}`;
  }

  lines(): string[] {
    // The whole may be longer than a string can be.
    const [bytes, lines] = [readAll(this.#fd), [] as string[]];
    for (let start = 0, end; start < bytes.length; start = end + 1) {
      end = bytes.indexOf('\n', start);
      if (end < 0) end = bytes.length;
      if (end > start) lines.push(bytes.toString('utf8', start, end));
    }
    return lines;
  }

  append(text: string): void {
    const bytes = Buffer.from(text);
    writeAll(this.#fd, bytes, this.#size);
    this.#size += bytes.length;
  }

  sync(): Promise<void> {
    return new Promise((resolve, reject) => fdatasync(this.#fd, (error) => (error ? reject(error) : resolve())));
  }

  syncName(): void {
    syncFolder(join(this.path, '..'));
  }

  becomes(kind: string): void {
    const path = this.path.replace(/\w+$/, kind);
    rename(this.path, path);
    this.path = path;
  }

  release(): void {
    closeSync(this.#fd);
  }

  remove(): void {
    rmSync(this.path, { force: true });
    this.release();
  }
}

import { tryLock } from 'fs-native-extensions';
import { codeOf, Failure, messageOf } from '../../../base/index.ts';

// On Windows a locked byte cannot be read through any other handle, even in this process. So there the range lies past
// the end of the file, where it still collides with a lock on the whole. A length of 0 means the whole file.
const RANGE: [offset: number, length: number] = process.platform === 'win32' ? [2 ** 31, 2 ** 31] : [0, 0];

/** Takes the operating system's exclusive lock on an open file, of the kind that the peers honour. Closing the file frees it. */
export function tryLockFile(fd: number): boolean {
  try {
    return tryLock(fd, ...RANGE);
  } catch (cause) {
    if (codeOf(cause) !== 'ERR_DLOPEN_FAILED' && codeOf(cause) !== 'MODULE_NOT_FOUND') throw cause;
    const detail = `loam cannot lock files on this system: ${messageOf(cause).split('\n')[0]}\n\nIf nobody else uses this state, add -lock=false.`;
    throw new Failure('Error acquiring the state lock', detail, { cause });
  }
}

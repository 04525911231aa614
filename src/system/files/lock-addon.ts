// The bundle has this in place of `fs-native-extensions`, whose own loader takes a quarter of a short command's time
// to find the addon for this platform. The build copies the addons to dist/native.
import { codeOf } from '../../base/index.ts';

let addon: { tryLock(fd: number, offset: number, length: number, isExclusive: boolean): void } | undefined;

export function tryLock(fd: number, offset: number, length: number): boolean {
  const file = `./native/lock-${process.platform}-${process.arch}.node`;
  try {
    (addon ??= require(file))!.tryLock(fd, offset, length, true);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EAGAIN' || codeOf(error) === 'EBUSY') return false;
    throw error;
  }
}
